// A point in a trace, as --from and --to take it.
#pragma once

#include "event.hpp"

namespace ts {

struct TimeSpec {
    enum class Kind : std::uint8_t {
        after_start,
        before_end,
        time_of_day,
        date_and_time,
        on_the_node
    };

    Kind kind = Kind::after_start;
    Duration value{}; // the offset, a Time, or since midnight or 1970 on the zone's clock
    std::optional<Duration> zone; // ahead of UTC; by default the local one
    std::string typed;

    [[nodiscard]] bool is_offset() const {
        return kind == Kind::after_start || kind == Kind::before_end;
    }
};

// `90s`, `-30s`, `12:04:10`, `2026-03-01T12:04:10Z`, or a Unix time. Throws a usage Error.
TimeSpec parse_time_spec(std::string_view text);

// For one that is no offset. Of the instants that it can mean, the one between `first` and `last`,
// or else the nearest. Throws a usage Error if several lie between.
WallTime instant_of(const TimeSpec& spec, WallTime first, WallTime last);

inline TimeSpec time_spec_at(Time time) {
    return {TimeSpec::Kind::on_the_node, time.time_since_epoch(), {}, {}};
}

} // namespace ts
