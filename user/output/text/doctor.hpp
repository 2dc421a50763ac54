// What `doctor` found, and its text.
#pragma once

#include "event.hpp"

namespace ts {

struct Check {
    enum class Result : std::uint8_t { ok, warning, failed };
    std::string name;
    Result result = Result::ok;
    std::string detail;
    std::string remedy;
};

struct DoctorReport {
    Host host;
    bool model_known = false;
    std::vector<Check> checks;

    [[nodiscard]] bool traceable() const;
};

std::string_view name_of(Check::Result result);
std::string doctor_text(const DoctorReport& report);

} // namespace ts
