#include "analysis/detect/listener_fan_out.hpp"
#include "stream.hpp"

namespace ts {
namespace {

std::vector<Duration> stalled_in_each(const Summaries& summaries) {
    std::vector<Duration> times;
    times.reserve(summaries.intervals.size());
    for (const Summary& interval : summaries.intervals)
        times.push_back(interval.groups.at(0).stats.stalls.total);
    return times;
}

TEST(AFanOut, GivesEachListenerItsOwnIntervalsOfAnOpenStall) {
    Summaries fast(200ms);
    Summaries slow(300ms);
    Summaries whole;
    ListenerFanOut listeners{&fast.aggregator, nullptr, &slow.aggregator, &whole.aggregator};
    Stream stream(listeners.simplest());
    stream.throttle(50ms, 0);
    stream.unthrottle(550ms, 0);
    stream.end(600ms);
    EXPECT_THAT(stalled_in_each(fast), ElementsAre(150ms, 200ms, 150ms));
    EXPECT_THAT(stalled_in_each(slow), ElementsAre(250ms, 250ms));
    EXPECT_THAT(stalled_in_each(whole), ElementsAre(500ms));
}

} // namespace
} // namespace ts
