// Several tests start from these summaries.
#pragma once

#include "stream.hpp"

namespace ts {

// Returns a group that ran for ten seconds under 1200m, used a third of it, and had one 80 ms
// stall.
inline GroupSummary bursty_group() {
    GroupSummary group{{1, {"/app", "app"}, {120ms, 100ms, 0ms}}, 10s, false, {}};
    GroupStats& stats = group.stats;
    stats.usage = 4s;
    stats.allowance = 12s;
    stats.active = 10s;
    stats.stalled_periods = 4;
    stats.count_stall(group.info, {at(0ms), at(80ms), 80ms, 12, 12});
    stats.stalls.total = 80ms;
    stats.peak_cpu.add(192'000'000);
    return group;
}

// Returns one second with four periods. In the first, the quota ran out after 25 ms.
inline Summary one_stall(const std::string& path = "/shop/app") {
    Summaries summaries;
    Stream stream(summaries.aggregator, {half_a_cpu(2, "/idle"), half_a_cpu(1, path)});
    stream.throttle(25ms, 3);
    stream.end_period(100ms, 50ms);
    stream.unthrottle(100ms, 3, 75ms);
    for (const Duration time : {200ms, 300ms, 400ms})
        stream.end_period(time, 25ms);
    stream.end(1s);
    return summaries.aggregator.take_total();
}

} // namespace ts
