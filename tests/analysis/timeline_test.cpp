#include "analysis/summary/aggregator.hpp"
#include "analysis/summary/sliding_window.hpp"
#include "analysis/timeline/timeline_builder.hpp"
#include "stream.hpp"

namespace ts {
namespace {

TEST(Timeline, DividesAStallAmongItsBinsAndKeepsTheTotalAsTheyWiden) {
    TimelineBuilder builder;
    Stream stream(builder);
    stream.throttle(50ms, 0);
    stream.unthrottle(220ms, 0);
    const std::vector<Bin> cells = builder.timeline().resample(1, at(0ms), at(300ms), 3);
    EXPECT_THAT(std::vector({cells[0].stalled, cells[1].stalled, cells[2].stalled}),
                ElementsAre(50ms, 100ms, 20ms));

    stream.throttle(10h, 0);
    stream.unthrottle(10h + 30ms, 0);
    Duration stalled{};
    for (const Bin& bin : builder.timeline().find(1).bins)
        stalled += bin.stalled;
    EXPECT_EQ(stalled, 200ms);
    EXPECT_LE(builder.timeline().find(1).bins.size(), 8192);
}

TEST(Timeline, KeepsAQuietGroupsStallThoughABusyOneHasFarMore) {
    TimelineBuilder builder;
    Stream stream(builder, {half_a_cpu(1), half_a_cpu(2, "/quiet")});
    stream.throttle(1s, 0, 0, 2);
    stream.unthrottle(1s + 2ms, 0, {}, 2);
    for (Duration time = 2s; time < 3h; time += 100ms) {
        stream.throttle(time, 0);
        stream.unthrottle(time + (time == 1h ? 90ms : 50ms), 0);
    }
    Timeline& timeline = builder.timeline();
    timeline.trim(Time::max());
    EXPECT_EQ(timeline.find(2).between(at(0s), at(3h)).stalls.size(), 1);
    EXPECT_THAT(timeline.find(1).between(at(1h), at(1h + 90ms)).stalls,
                ElementsAre(Spans(1h, 1h + 90ms)));
    EXPECT_LE(timeline.find(1).between(at(0s), at(3h)).size(), Timeline::max_events);
}

TEST(Timeline, KeepsDetailFromEveryPartOfASteadyTrace) {
    TimelineBuilder builder;
    Stream stream(builder);
    for (Duration time = 0s; time < 4h; time += 100ms) {
        stream.throttle(time, 0);
        stream.unthrottle(time + 88ms, 0);
    }
    Timeline& timeline = builder.timeline();
    timeline.trim(Time::max());
    const auto kept = [&](Duration start, Duration end) {
        return static_cast<double>(timeline.find(1).between(at(start), at(end)).stalls.size());
    };
    ASSERT_LT(kept(0h, 4h), 4h / 200ms);
    for (const Duration hour : {0h, 1h, 2h, 3h})
        EXPECT_NEAR(kept(hour, hour + 1h) / kept(0h, 4h), 0.25, 0.02);
}

TEST(SlidingWindow, AddsUpOnlyTheLastIntervals) {
    SlidingWindow recent(2);
    Aggregator aggregator(1s, [&](const Summary& interval, bool) { recent.add(interval); });
    Stream stream(aggregator);
    for (const Duration time : {100ms, 1100ms, 2100ms}) {
        stream.throttle(time, 0);
        stream.unthrottle(time + 30ms, 0);
    }
    stream.end(3s);
    EXPECT_EQ(recent.merged().start, at(1s));
    EXPECT_EQ(recent.merged().groups.at(0).stats.stalls.total, 60ms);
}

} // namespace
} // namespace ts
