// These functions estimate how many threads can work at once.
#pragma once

#include "analysis/summary/attribution.hpp"
#include "predict/demand/demand.hpp"

namespace ts {

struct Concurrency {
    std::uint32_t max = 0;
    std::uint32_t usual_max = 0; // Nine tenths of the work was done with at most this many threads.
};

// Counts the CPU bursts that were in progress together while the group could run.
Concurrency concurrency_of(const Activity& activity);

// Returns the language runtime whose processes used most of the group's CPU time, or null.
const LanguageRuntime* main_runtime(const Identity& identity, const Attribution& threads);

// Returns the size of the pool of threads that does the group's work. Helpers that do little of the
// work are left out. `threads` is null if the times of the group's threads are unknown.
std::uint32_t pool_size(const Demand& demand, const Attribution* threads);

// Threads outside the pool, such as a garbage collector's, can run at the same time as it. Returns
// how many times faster than the pool alone the group can then use its quota.
double speed_with_helpers(const Activity& activity, std::uint32_t pool, Duration tick);

} // namespace ts
