#include "stream.hpp"

namespace ts {
namespace {

struct Episodes : testing::Test {
    void request(Duration start, Duration end, Duration reported = {}, bool by_server = false) {
        reported = std::max(reported, end);
        stream.send(reported, event::Request{.age = reported - end,
                                             .latency = end - start,
                                             .timed_by_server = by_server});
    }

    AnalysisResults results;
    Stream stream{results, {half_a_cpu()}, {}, host_with_requests()};
};

TEST_F(Episodes, JoinStallsWhileTheGroupKeepsRunningBetweenThem) {
    stream.stall_and_run(50ms, 100ms, 50ms);
    stream.stall_and_run(150ms, 200ms, 25ms);
    stream.end_period(300ms, 25ms);
    ASSERT_THAT(results.episodes, ElementsAre(Spans(50ms, 220ms)));
    EXPECT_EQ(results.episodes[0].stalls, 2);
    EXPECT_EQ(results.episodes[0].stalled, 100ms);
    EXPECT_FALSE(results.episodes[0].truncated);
}

TEST_F(Episodes, AreSeparateIfTheBacklogClearsEvenThoughEveryPeriodStalls) {
    stream.stall_and_run(90ms, 100ms, 10ms);
    stream.stall_and_run(190ms, 200ms, 10ms);
    stream.end(1s);
    EXPECT_THAT(results.episodes, ElementsAre(Spans(90ms, 105ms), Spans(190ms, 205ms)));
}

TEST(AnEpisode, EndsWhenAGroupThatIsNeverIdleFallsBelowThePaceOfItsLimit) {
    GroupState four_cpus = half_a_cpu();
    four_cpus.limit.quota = 400ms;
    AnalysisResults results;
    Stream stream(results, {four_cpus}, {}, host_with_requests());
    stream.stall_and_run(80ms, 100ms);
    // Five CPUs are busy for 20 ms, and then two are.
    for (Duration time = 100ms; time < 180ms; time += time < 120ms ? 1000us : 2500us)
        stream.send(time, event::Granted{0, GrantKind::slice, 5ms, 5ms});
    ASSERT_EQ(results.episodes.size(), 1);
    EXPECT_GE(results.episodes[0].end, at(120ms));
    EXPECT_LE(results.episodes[0].end, at(130ms));
}

TEST_F(Episodes, AreTruncatedByALossAndByTheEnd) {
    stream.throttle(50ms, 0);
    stream.send(70ms, event::Loss{{.events = 1}, true}, 0);
    stream.throttle(150ms, 0);
    stream.end(160ms);
    ASSERT_THAT(results.episodes, ElementsAre(Spans(50ms, 70ms), Spans(150ms, 160ms)));
    EXPECT_TRUE(results.episodes[0].truncated && results.episodes[1].truncated);
}

TEST_F(Episodes, TellEachRequestWhatItMet) {
    request(10ms, 20ms);
    stream.stall_and_run(50ms, 100ms, 50ms);
    stream.stall_and_run(150ms, 200ms, 25ms);
    request(60ms, 210ms, 230ms);
    request(205ms, 215ms, 230ms);
    request(225ms, 230ms);
    stream.end(1s);
    ASSERT_EQ(results.requests.size(), 4);
    EXPECT_FALSE(results.requests[0].met_stall_or_backlog());
    EXPECT_EQ(results.requests[1].stalls, 2);
    EXPECT_EQ(results.requests[1].stalled, 40ms + 50ms);
    EXPECT_EQ(results.requests[1].max_delay, 100ms);
    EXPECT_TRUE(results.requests[2].in_backlog);
    EXPECT_EQ(results.requests[2].stalled, 0ms);
    EXPECT_FALSE(results.requests[3].met_stall_or_backlog());
}

TEST_F(Episodes, IncludeAQuickRequestBetweenTwoSlicesOfTheBacklog) {
    stream.stall_and_run(50ms, 100ms, 5ms);
    request(101ms, 102ms);
    stream.send(108ms, event::Granted{0, GrantKind::slice, 8ms, 5ms});
    request(109ms, 110ms);
    stream.end(1s);
    EXPECT_TRUE(results.requests.at(0).in_backlog);
    EXPECT_FALSE(results.requests.at(1).in_backlog);
    EXPECT_EQ(results.episodes.at(0).requests, 1);
}

TEST_F(Episodes, CountAStallThatHasNotEnded) {
    stream.throttle(50ms, 0, 1);
    request(40ms, 70ms);
    EXPECT_EQ(results.requests.at(0).stalled, 20ms);
}

TEST_F(Episodes, GiveTheWaitThatAFrozenServerCannotLog) {
    stream.throttle(20ms, 0);
    // The server read it at 100.6 ms, and its log rounded that down.
    request(100ms, 100ms, {}, true);
    stream.unthrottle(100400us, 0);
    request(150ms, 151ms, {}, true);
    EXPECT_EQ(results.requests.at(0).hidden_wait, 80ms);
    EXPECT_EQ(results.requests.at(1).hidden_wait, 0ms);
}

TEST_F(Episodes, AreRememberedForAMinuteInALongTrace) {
    for (Duration time{}; time < 10min; time += 100ms)
        stream.stall_and_run(time + 70ms, time + 100ms);
    request(9min, 10min);
    EXPECT_EQ(results.requests.at(0).stalls, 600);
    EXPECT_EQ(results.requests.at(0).stalled, 600 * 30ms);
}

TEST(TheWorstEpisodes, IncludeRequestsThatAreReportedAfterThem) {
    Summaries summaries(500ms);
    Stream stream(summaries.aggregator, {half_a_cpu()}, {}, host_with_requests());
    stream.stall_and_run(90ms, 100ms);
    stream.stall_and_run(220ms, 300ms);
    stream.send(301ms, event::Request{.latency = 50ms});
    stream.end_period(400ms, 1ms);
    stream.send(1301ms, event::Request{.age = 1s, .latency = 60ms});
    stream.end(2s);
    const auto worst = summaries.aggregator.take_total().groups.at(0).stats.worst_episodes;
    ASSERT_EQ(worst.size(), 2);
    EXPECT_EQ(worst[0].episode.stalled, 80ms);
    EXPECT_EQ(worst[0].episode.requests, 2);
    EXPECT_EQ(worst[1].episode.requests, 0);
}

} // namespace
} // namespace ts
