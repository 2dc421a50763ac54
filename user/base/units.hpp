// These functions parse the values that people type, and format values for display. An invalid
// value throws a usage Error.
#pragma once

#include "event.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

namespace ts {

// Parses `100ms`, `1.5s`, `5m` or `1m30s`. A number with no unit is ambiguous, and is rejected
// unless it is 0.
Duration parse_duration(std::string_view text);

// Works like parse_duration(), but a number with no unit means seconds, as for sleep(1).
Duration parse_seconds(std::string_view text);

// Parses `500m`, `0.5`, `2`, or systemd's `50%`.
std::int64_t parse_millicores(std::string_view text);

// Parses `30`, `0.5`, `30/s` or `90/min`, and returns the rate per second.
double parse_rate(std::string_view text);

// Parses `64K`, `4MiB` or `4096`. The units are powers of 1024.
std::uint64_t parse_bytes(std::string_view text);

// Returns at most three significant digits, such as `83 ms` or `1.25 s`.
std::string format_duration(Duration duration);

// Returns text such as `10.1%`. Only exactly 0 gives 0%, and only exactly 1 gives 100%.
std::string format_percent(double share);

// Returns text such as `1200m`, for using `cpu_time` in each `span`.
std::string format_millicores(Duration cpu_time, Duration span);

// Returns text such as `1200m` or `none`.
std::string format_limit_size(const Limit& limit);

// Returns text such as `1200m (120 ms per 100 ms)` or `none`.
std::string format_limit(const Limit& limit);

// Returns text such as `1 group` or `2 groups`.
std::string format_count(std::uint64_t count, std::string_view noun);

// Returns text such as `1.25 MB`. The units are powers of 1000.
std::string format_bytes(std::uint64_t bytes);

inline double ratio(Duration part, Duration whole) {
    return whole.count() > 0
               ? static_cast<double>(part.count()) / static_cast<double>(whole.count())
               : 0.0;
}

// Multiplies the duration, and clamps the result to what a Duration can hold.
inline Duration scaled(Duration duration, double factor) {
    return Duration(static_cast<Duration::rep>(
        std::clamp(static_cast<double>(duration.count()) * factor, -4e18, 4e18)));
}

// Returns the usage in millicores, rounded up.
inline std::uint64_t millicores_of(Duration cpu_time, Duration span) {
    return static_cast<std::uint64_t>(
        std::ceil(std::clamp(1000 * ratio(cpu_time, span) - 1e-6, 0.0, 1e12)));
}

} // namespace ts
