#pragma once

#include "event.hpp"

namespace ts {

inline Time now() {
    return std::chrono::steady_clock::now();
}

// What to add to a Time to get the wall clock. It changes when that is stepped, or on resume.
inline Duration unix_offset() {
    const Time before = now();
    const WallTime wall = std::chrono::system_clock::now();
    const Time middle = before + (now() - before) / 2;
    return wall.time_since_epoch() - middle.time_since_epoch();
}

} // namespace ts
