#include "domain/limit.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace ts {

using namespace std::chrono_literals;

Limit make_limit(std::int64_t millicores, Duration period, Duration burst) {
    constexpr Duration max_quota((std::int64_t{1} << 44) - 1);
    if (millicores > max_quota * 1000 / period)
        throw Error(ExitStatus::usage, "--limit: that is more than the kernel takes");
    const Duration quota =
        std::chrono::floor<std::chrono::microseconds>(period * millicores / 1000);
    if (quota < min_quota)
        throw Error(ExitStatus::usage,
                    format("a limit of {}m is {} per {}, but the kernel needs at least 1 ms",
                           millicores, format_duration(quota), format_duration(period)),
                    format("Raise the limit to {}m, or use a longer --period.",
                           (min_quota * 1000 + period - 1ns) / period));
    if (burst > quota)
        throw Error(ExitStatus::usage,
                    format("--burst: {} is more than the quota of {}, which the kernel rejects",
                           format_duration(burst), format_duration(quota)),
                    "Use a smaller --burst, or raise the limit.");
    return Limit{quota, period, burst};
}

double allowed_cpus(const Limit& limit) {
    return ratio(limit.quota.value_or(Duration()), limit.period);
}

std::optional<std::pair<int, int>> kernel_version(std::string_view kernel) {
    const auto parts = split(kernel.substr(0, kernel.find_first_not_of("0123456789.")), '.');
    if (parts.size() < 2)
        return std::nullopt;
    return std::pair(to_integer<int>(parts[0]).value_or(0), to_integer<int>(parts[1]).value_or(0));
}

bool kernel_has_burst(std::string_view kernel) {
    constexpr std::pair first(5, 14);
    return kernel_version(kernel).value_or(first) >= first;
}

} // namespace ts
