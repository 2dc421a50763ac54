// ShadowLimits works out how long a group would have stalled under each limit of the ladder. Work
// joins a queue, and runs until the period's quota is used up. The simulator is more exact, but far
// too slow to run for every limit and every container on a node.
#pragma once

#include "sizing/ladder.hpp"

#include <utility>

namespace ts::sizing {

// The upper bounds of the histogram of demand, in cores.
constexpr std::array<double, 3> demand_bounds{0.25, 1, 4};

struct ShadowCounts {
    PerStep<double> stalled_seconds{};
    // Each period is counted by its demand. The last count is for those above every bound.
    std::array<std::uint64_t, demand_bounds.size() + 1> periods{};

    void merge(const ShadowCounts& other);
};

class ShadowLimits {
public:
    // Adds the next slot. `demand` is the work that arrived in it, and `cpus` is how many CPUs the
    // group keeps busy while it has a backlog. Both are in cores.
    void add(float demand, float cpus);

    // These return what has been added since the last call.
    ShadowCounts take_counts() { return std::exchange(counts_, {}); }
    double take_peak() { return std::exchange(peak_, 0); }

private:
    // The result depends on when the periods begin, so it is the mean of several choices.
    static constexpr std::size_t phases = 4;

    void end_period(PerStep<float>& backlogs, float cpus, bool counts_demand);

    std::array<float, 2 * slots_per_period> recent_{}; // Each slot is stored twice.
    std::size_t next_ = 0;
    std::array<PerStep<float>, phases> backlogs_{};
    ShadowCounts counts_;
    double peak_ = 0;
};

} // namespace ts::sizing
