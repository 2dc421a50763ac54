// A Trigger is a condition that makes the flight recorder write a trace.
#pragma once

#include "event.hpp"

namespace ts {

struct Trigger {
    enum class On : std::uint8_t { stall, freeze };

    On on = On::stall;
    Duration min_length{}; // A stall or freeze of at least this length meets the trigger.
    bool operator==(const Trigger&) const = default;
};

// Parses `stall>50ms` or `freeze >= 0.1s`. `stop`, which is the JSON name of a freeze, works too.
Trigger parse_trigger(std::string_view text);

inline std::string_view name_of(Trigger::On on) {
    return on == Trigger::On::stall ? "stall" : "freeze";
}

} // namespace ts
