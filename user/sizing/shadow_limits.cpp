#include "sizing/shadow_limits.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace ts::sizing {
namespace {

// Work is measured in slots of one CPU.
constexpr auto period_slots = static_cast<float>(slots_per_period);
// Clients give up at some point. Without a maximum, one long peak would stall the low steps for
// hours.
constexpr float max_backlog_periods = 100;
// The kernel notices that the quota is used up only at a tick, so a little more work gets through.
// The next period pays for it.
constexpr float overrun = 0.2F;

// Returns for how many slots the period is stalled, and updates the backlog.
float run_period(std::span<const float> demand, float total, float quota, float cpus,
                 float& backlog) {
    float waiting = backlog;
    float left = quota + overrun;
    for (std::size_t slot = 0; slot < demand.size(); ++slot) {
        const float work = std::min(waiting + demand[slot], std::max(cpus, demand[slot]));
        if (work > left) {
            backlog = std::min(backlog + total - quota, max_backlog_periods * quota);
            return period_slots - static_cast<float>(slot) - left / work;
        }
        waiting += demand[slot] - work;
        left -= work;
    }
    backlog = waiting + std::max(0.0F, overrun - left);
    return 0;
}

} // namespace

void ShadowCounts::merge(const ShadowCounts& other) {
    std::ranges::transform(stalled_seconds, other.stalled_seconds, stalled_seconds.begin(),
                           std::plus());
    std::ranges::transform(periods, other.periods, periods.begin(), std::plus());
}

void ShadowLimits::add(float demand, float cpus) {
    recent_[next_] = recent_[next_ + slots_per_period] = demand;
    next_ = (next_ + 1) % slots_per_period;
    if (constexpr std::size_t spacing = slots_per_period / phases; next_ % spacing == 0)
        end_period(backlogs_[next_ / spacing], cpus, next_ == 0);
}

void ShadowLimits::end_period(PerStep<float>& backlogs, float cpus, bool counts_demand) {
    const auto demand = std::span(recent_).subspan(next_, slots_per_period);
    const float total = std::accumulate(demand.begin(), demand.end(), 0.0F);
    const double cores = total / period_slots;
    peak_ = std::max(peak_, cores);
    if (counts_demand)
        ++counts_.periods[static_cast<std::size_t>(std::ranges::lower_bound(demand_bounds, cores) -
                                                   demand_bounds.begin())];
    for (std::size_t step = 0; step < ladder.size(); ++step) {
        const float quota = static_cast<float>(ladder[step]) * period_slots;
        // A higher limit never has more of a backlog.
        if (backlogs[step] == 0 && total <= quota)
            break;
        const float stalled = run_period(demand, total, quota, cpus, backlogs[step]);
        counts_.stalled_seconds[step] += stalled / slots_per_second / phases;
    }
}

} // namespace ts::sizing
