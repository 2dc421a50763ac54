#include "predict/ranges.hpp"

#include "base/units.hpp"

namespace ts {

Ranges range_of(const Prediction& prediction) {
    const GroupSummary& group = prediction.group();
    const double share = ratio(group.stats.stalls.total, prediction.summary.duration);
    const Duration delay =
        group.latency_stats ? group.latency_stats->delay.time_at(99) : Duration();
    // Without requests, a job can hold many of them, so its own CPU time says nothing.
    const bool is_of_bursts = group.latency_stats && group.latency_stats->source == "cpu_bursts";
    Ranges range{{share, share},
                 {group.stats.stalls.total, group.stats.stalls.total},
                 {is_of_bursts ? delay : prediction.latency_p99(), prediction.latency_p99()},
                 {delay, delay},
                 {}};
    if (const std::optional<Duration>& time = prediction.time_to_finish)
        range.time_to_finish = {*time, *time};
    return range;
}

void widen(Ranges& range, const Ranges& other) {
    const auto include = [](auto& bounds, const auto& more) {
        bounds.include(more.low);
        bounds.include(more.high);
    };
    include(range.stalled_share, other.stalled_share);
    include(range.stalled, other.stalled);
    include(range.latency_p99, other.latency_p99);
    include(range.delay_p99, other.delay_p99);
    if (range.time_to_finish && other.time_to_finish)
        include(*range.time_to_finish, *other.time_to_finish);
}

} // namespace ts
