#include "stream.hpp"

namespace ts {
namespace {

TEST(AStall, IsTheUnionOverCpusAndIsAFreezeWhileNoThreadRuns) {
    AnalysisResults results;
    Stream stream(results);
    stream.throttle(20ms, 0, 1);
    stream.throttle(30ms, 1, 0);
    stream.unthrottle(100ms, 0);
    stream.send(101ms, event::Runnable{2, 1});
    stream.unthrottle(102ms, 1);
    ASSERT_THAT(results.stalls, ElementsAre(Spans(20ms, 102ms)));
    EXPECT_THAT(results.freezes, ElementsAre(Spans(30ms, 101ms)));
    EXPECT_EQ(results.stalls[0].frozen, 71ms);
    EXPECT_EQ(results.stalls[0].cpus, 2U);
}

TEST(AThrottle, WithNoWaitingThreadIsNotAStall) {
    AnalysisResults results;
    Stream stream(results);
    stream.send(20ms, event::Throttled{0});
    stream.end_period(100ms, 50ms);
    stream.unthrottle(100ms, 0, 80ms);
    EXPECT_THAT(results.throttles, ElementsAre(Spans(20ms, 100ms)));
    EXPECT_THAT(results.stalls, IsEmpty());
    EXPECT_EQ(results.periods.at(0).kind, PeriodKind::ok);
}

TEST(ALoss, TruncatesWhatIsOpenAndAThrottleWithALostStartStillCounts) {
    AnalysisResults results;
    Stream stream(results);
    stream.throttle(20ms, 0);
    stream.send(50ms, event::Loss{{.events = 3}, true}, 0);
    stream.end_period(900ms, 400ms);
    stream.unthrottle(900ms, 0, 70ms);
    ASSERT_THAT(results.stalls, ElementsAre(Spans(20ms, 50ms)));
    EXPECT_TRUE(results.stalls[0].truncated && results.freezes.at(0).truncated &&
                results.periods.at(0).truncated);
    EXPECT_EQ(results.throttles.at(1).kernel_time, 70ms);
}

TEST(ASnapshot, StartsAnalysisInTheMiddleOfAStall) {
    GroupState state = half_a_cpu();
    state.timer_active = true;
    state.runnable = 3;
    state.queues = {{2, -1ms, true, 3}};
    AnalysisResults results;
    Stream stream(results, {state});
    stream.end_period(40ms, 0ms);
    stream.unthrottle(40ms, 2);
    ASSERT_THAT(results.stalls, ElementsAre(Spans(0ms, 40ms)));
    EXPECT_TRUE(results.stalls[0].truncated);
    EXPECT_EQ(results.stalls[0].runnable, 3U);
    // A truncated period cannot be shown to be starved.
    EXPECT_EQ(results.periods.at(0).kind, PeriodKind::exhausted);
}

TEST(APeriod, IsNotStalledByAStallThatItsRefillEnds) {
    AnalysisResults results;
    Stream stream(results);
    stream.send(10ms, event::Granted{0, GrantKind::slice, 30ms});
    stream.send(40ms, event::Granted{0, GrantKind::slice, 20ms});
    stream.throttle(60ms, 0);
    stream.end_period(100ms, 50ms);
    stream.unthrottle(100ms + 20us, 0);
    stream.end_period(200ms, 5ms);
    ASSERT_THAT(results.periods, ElementsAre(Spans(0ms, 100ms), Spans(100ms, 200ms)));
    EXPECT_EQ(results.periods[0].kind, PeriodKind::exhausted);
    EXPECT_EQ(results.periods[0].exhausted_after, 40ms);
    EXPECT_EQ(results.periods[1].kind, PeriodKind::ok);
    EXPECT_EQ(results.periods[1].exhausted_after, std::nullopt);
}

TEST(APeriod, IsStarvedBelowThreeQuartersOfItsBudgetAndDebtRepaidCountsAsSpent) {
    AnalysisResults results;
    Stream stream(results);
    stream.throttle(10ms, 0);
    stream.end_period(100ms, 37ms);
    stream.end_period(200ms, 37500us, 30ms);
    stream.end_period(300ms, 10ms);
    ASSERT_EQ(results.periods.size(), 3U);
    EXPECT_EQ(results.periods[0].kind, PeriodKind::starved);
    EXPECT_EQ(results.periods[0].stranded, 13ms);
    EXPECT_EQ(results.periods[1].kind, PeriodKind::exhausted);
    EXPECT_EQ(results.periods[2].kind, PeriodKind::exhausted);
}

TEST(APeriod, WithALimitWriteHasABudgetOfTheEarlierGrantsPlusTheNewPool) {
    AnalysisResults results;
    Stream stream(results);
    stream.send(10ms, event::Granted{0, GrantKind::slice, 20ms});
    stream.send(50ms, event::LimitSet{{150ms, 100ms, 0ms}, 150ms});
    stream.end_period(100ms, 20ms);
    EXPECT_EQ(results.periods.at(0).budget, 170ms);
    EXPECT_TRUE(results.periods.at(0).limit_written);
}

TEST(ASelection, IncludesTheGroupsBelowAndAboveButNotThoseWithASimilarName) {
    AnalysisResults results;
    const Stream stream(results,
                        {half_a_cpu(1, "/pod"), half_a_cpu(2, "/pod/app/inner"),
                         half_a_cpu(3, "/pod/application"), half_a_cpu(4, "/po")},
                        {{{"/pod/app"}}});
    EXPECT_THAT(results.paths, ElementsAre("/pod", "/pod/app/inner"));
}

TEST(Intervals, EachCountTheirPartOfALongStallAndTheTotalCountsItOnce) {
    Summaries summaries(1s);
    Stream stream(summaries.aggregator);
    stream.throttle(600ms, 0);
    stream.unthrottle(2250ms, 0);
    stream.end(3s);
    std::vector<Duration> parts;
    std::vector<Duration> longest;
    for (const Summary& interval : summaries.intervals) {
        parts.push_back(interval.groups.at(0).stats.stalls.total);
        longest.push_back(interval.groups.at(0).stats.freezes.at(100));
    }
    EXPECT_THAT(parts, ElementsAre(400ms, 1s, 250ms));
    EXPECT_THAT(longest, ElementsAre(400ms, 1400ms, 1650ms));
    const DurationStats total = summaries.aggregator.take_total().groups.at(0).stats.stalls;
    EXPECT_EQ(total.lengths.count(), 1U);
    EXPECT_EQ(total.total, 1650ms);
}

TEST(RemovedGroups, AreKeptUpToACapTheWorstFirstAndTheRestCountedAsLost) {
    Summaries summaries;
    Stream stream(summaries.aggregator, {});
    const GroupId created = Aggregator::max_removed_groups + 10;
    for (GroupId id = 1; id <= created; ++id) {
        const Duration time = 1ms * static_cast<int>(id);
        stream.send(time, event::Appeared{std::make_shared<GroupState>(half_a_cpu(id))}, id);
        if (id == created)
            stream.throttle(time, 0, 0, id);
        stream.send(time + 500us, event::Removed{}, id);
    }
    stream.end(1min);
    const Summary total = summaries.aggregator.take_total();
    EXPECT_EQ(total.groups.size(), created - 10);
    EXPECT_EQ(total.groups[0].info.id, created);
    EXPECT_EQ(total.lost.groups, 10U);
    EXPECT_FALSE(total.complete());
}

} // namespace
} // namespace ts
