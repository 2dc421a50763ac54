// The ladder lists the limits for which `serve --sizing` works out the time stalled. It is the same
// on every node, so that Prometheus can add the results up. A released step must not change.
#pragma once

#include "domain/limit.hpp"

#include <array>

namespace ts::sizing {

// The steps are in cores. Each has the default period and no burst.
constexpr auto ladder = std::to_array<double>(
    {0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32});

template <typename Value> using PerStep = std::array<Value, ladder.size()>;

// Usage is added up in slots of this length.
constexpr Duration slot_length = std::chrono::milliseconds(5);
constexpr std::size_t slots_per_period = default_period / slot_length;
constexpr std::size_t slots_per_second = std::chrono::seconds(1) / slot_length;

} // namespace ts::sizing
