#pragma once

#include "event.hpp"

namespace ts {

// These are the counters that the flight recorder keeps for the metrics.
struct FlightStats {
    std::uint64_t written = 0;
    std::uint64_t failed = 0;
    std::uint64_t suppressed = 0; // These triggers were ignored during a cool-down.
    std::uint64_t deleted = 0;
    std::uint64_t disk_bytes = 0;
    std::uint64_t history_bytes = 0;
    Duration history{};
};

} // namespace ts
