// Parses the times that --from and --to accept.
#pragma once

#include "event.hpp"

namespace ts {

struct TimeSpec {
    enum class Kind : std::uint8_t {
        after_start,
        before_end,
        time_of_day,
        date_and_time,
        monotonic
    };

    Kind kind = Kind::after_start;
    // Depending on `kind`, this is an offset, a monotonic Time, or the time since midnight or since
    // 1970 on the clock of the time zone.
    Duration value{};
    // This is the offset ahead of UTC. Without it, the local time zone applies.
    std::optional<Duration> zone;
    std::string typed;

    [[nodiscard]] bool is_offset() const {
        return kind == Kind::after_start || kind == Kind::before_end;
    }
};

// Parses `90s`, `-30s`, `12:04:10`, `2026-03-01T12:04:10Z` or a Unix time. Throws a usage Error for
// anything else.
TimeSpec parse_time_spec(std::string_view text);

// Converts a TimeSpec that is not an offset to a wall-clock time. If it can mean several times,
// returns the one between `first` and `last`, or else the nearest one. Throws a usage Error if
// several are between `first` and `last`.
WallTime resolve_wall_time(const TimeSpec& spec, WallTime first, WallTime last);

inline TimeSpec time_spec_at(Time time) {
    return {TimeSpec::Kind::monotonic, time.time_since_epoch(), {}, {}};
}

} // namespace ts
