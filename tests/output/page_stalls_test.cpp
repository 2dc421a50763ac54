#include "analysis/detect/listener_fan_out.hpp"
#include "analysis/summary/aggregator.hpp"
#include "output/html/timeline_data.hpp"
#include "stream.hpp"

namespace ts {
namespace {

TEST(ThePagesStalls, AreOnlyTheLongestIfAllDoNotFit) {
    Aggregator aggregator;
    StallLog log;
    ListenerFanOut both{&aggregator, &log};
    Stream stream(both);
    for (int index = 0; index < 100; ++index) {
        stream.throttle(index * 100ms, 0);
        stream.unthrottle(index * 100ms + (index + 1) * 500us, 0);
    }
    stream.end(10s);
    const Summary summary = aggregator.take_total();
    const auto packed_into = [&](std::size_t bytes) {
        json::Json group;
        StallPacker(summary, log, bytes).add_stalls(group, summary.groups.at(0));
        return std::pair(group["hasAllStalls"].get<bool>(), group["longestStalls"][0].get<int>());
    };
    // The last stall is the longest.
    EXPECT_EQ(packed_into(10'000), std::pair(true, 99));
    EXPECT_EQ(packed_into(10), std::pair(false, 9));
}

} // namespace
} // namespace ts
