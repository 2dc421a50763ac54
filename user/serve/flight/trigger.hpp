// A Trigger is a condition that makes the flight recorder write a trace.
#pragma once

#include "event.hpp"

namespace ts {

struct Trigger {
    enum class On : std::uint8_t { stall, freeze, request };

    On on = On::stall;
    Duration min_length{}; // One of at least this length meets the trigger.
    bool operator==(const Trigger&) const = default;
};

// Parses `stall>50ms`, `freeze >= 0.1s` or `request>1s`. `stop`, which is the JSON name of a
// freeze, works too.
Trigger parse_trigger(std::string_view text);

inline std::string_view name_of(Trigger::On on) {
    return on == Trigger::On::stall ? "stall" : on == Trigger::On::freeze ? "freeze" : "request";
}

} // namespace ts
