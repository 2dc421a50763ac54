// A DoctorReport is the result of the `doctor` command.
#pragma once

#include "event.hpp"

#include <algorithm>

namespace ts {

enum class CheckResult : std::uint8_t { ok, warning, failed };

constexpr std::string_view name_of(CheckResult result) {
    switch (result) {
    case CheckResult::ok:
        return "ok";
    case CheckResult::warning:
        return "warning";
    case CheckResult::failed:
        return "failed";
    }
    return {};
}

struct DoctorCheck {
    std::string name;
    CheckResult result = CheckResult::ok;
    std::string detail;
    std::string remedy;
};

struct DoctorReport {
    Host host;
    bool model_known = false;
    std::vector<DoctorCheck> checks;

    [[nodiscard]] bool traceable() const {
        return std::ranges::count(checks, CheckResult::failed, &DoctorCheck::result) == 0;
    }
};

} // namespace ts
