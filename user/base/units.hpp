// Values as people type them, and as they are shown. A bad one throws a usage Error.
#pragma once

#include "event.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

namespace ts {

// `100ms`, `1.5s`, `5m`, `1m30s`. A bare number other than 0 is ambiguous, and refused.
Duration parse_duration(std::string_view text);

// The same, but a bare number is seconds, as for sleep(1).
Duration parse_seconds(std::string_view text);

// `500m`, `0.5`, `2`, or systemd's `50%`.
std::int64_t parse_millicores(std::string_view text);

// In a second: `30`, `0.5`, `30/s`, `90/min`.
double parse_rate(std::string_view text);

// `64K`, `4MiB`, `4096`. The multiples are powers of 1024.
std::uint64_t parse_bytes(std::string_view text);

// Three figures at most: `83 ms`, `1.25 s`.
std::string format_duration(Duration duration);

// `10.1%`; a share that is neither none nor all never rounds to 0% or 100%.
std::string format_percent(double share);

// `1200m`, for that much CPU time in each `span`.
std::string format_millicores(Duration cpu_time, Duration span);

// `1200m`, or `none`.
std::string format_limit_size(const Limit& limit);

// `1200m (120 ms per 100 ms)`, or `none`.
std::string format_limit(const Limit& limit);

// `1 group`, `2 groups`.
std::string format_count(std::uint64_t count, std::string_view noun);

// `1.25 MB`, in powers of 1000.
std::string format_bytes(std::uint64_t bytes);

inline double ratio(Duration part, Duration whole) {
    return whole.count() > 0
               ? static_cast<double>(part.count()) / static_cast<double>(whole.count())
               : 0.0;
}

// Within what a Duration can hold.
inline Duration scaled(Duration duration, double factor) {
    return Duration(static_cast<Duration::rep>(
        std::clamp(static_cast<double>(duration.count()) * factor, -4e18, 4e18)));
}

// Rounded up.
inline std::uint64_t millicores_of(Duration cpu_time, Duration span) {
    return static_cast<std::uint64_t>(
        std::ceil(std::clamp(1000 * ratio(cpu_time, span) - 1e-6, 0.0, 1e12)));
}

} // namespace ts
