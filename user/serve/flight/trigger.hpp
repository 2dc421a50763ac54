// What makes the flight recorder write.
#pragma once

#include "event.hpp"

namespace ts {

struct Trigger {
    enum class On : std::uint8_t { stall, freeze };

    On on = On::stall;
    Duration shortest{}; // that meets it
    bool operator==(const Trigger&) const = default;
};

// `stall>50ms` or `freeze >= 0.1s`. `stop`, which is the JSON name of a freeze, works too.
Trigger parse_trigger(std::string_view text);

inline std::string_view name_of(Trigger::On on) {
    return on == Trigger::On::stall ? "stall" : "freeze";
}

} // namespace ts
