#include "predict/run_simulation.hpp"
#include "simulator/setups.hpp"
#include "simulator/simulation.hpp"
#include "stream.hpp"

namespace ts::simulator {
namespace {

constexpr unsigned seeds = 60;

const GroupSummary& group(const Summary& summary, GroupId id) {
    return *std::ranges::find_if(summary.groups, [&](auto& one) { return one.info.id == id; });
}

TEST(Simulation, ConservesRuntimeAndWork) {
    for (unsigned seed = 0; seed < seeds; ++seed) {
        SCOPED_TRACE(seed);
        const RandomSetup random(seed);
        EventCollector events;
        const Summary summary = run_simulation(random.setup, &events);
        const auto& last = std::get<event::Snapshot>(events.events.rbegin()[1].what);
        for (const GroupState& state : last.contents->groups) {
            const GroupStats& stats = group(summary, state.id).stats;
            Duration held{};
            for (const QueueState& queue : state.queues)
                held += queue.balance;
            // A thread that is running at the end has not been charged since its balance was last
            // checked.
            const Duration uncharged =
                stats.usage + held -
                (stats.grant_counters().granted - stats.grant_counters().returned);
            EXPECT_GE(uncharged, 0ns);
            EXPECT_LE(uncharged,
                      state.running * (random.setup.host.slice + random.setup.host.tick));
            EXPECT_EQ(stats.attribution.total.cpu, stats.usage);
        }
        for (const GroupSetup& one : random.setup.groups) {
            if (const GroupSummary& found = group(summary, one.id); found.latency_stats) {
                EXPECT_EQ(found.stats.usage + found.latency_stats->backlog,
                          one.jobs[0].work * std::ssize(one.jobs));
                EXPECT_EQ(found.latency_stats->latency.count(), one.jobs.size());
            }
        }
    }
}

TEST(Simulation, NeverUsesMoreThanTheLimitInTheLongRun) {
    for (unsigned seed = 0; seed < seeds; ++seed) {
        const RandomSetup random(seed);
        const Summary summary = run_simulation(random.setup);
        for (const GroupSetup& one : random.setup.groups) {
            const Duration quota = one.limit.quota.value_or(0ns);
            const auto pools = 2 + (random.setup.end - random.setup.start) / one.limit.period;
            EXPECT_LE(group(summary, one.id).stats.usage,
                      quota * pools + one.limit.burst +
                          random.setup.host.cpus * random.setup.host.tick)
                << seed;
        }
    }
}

TEST(Simulation, NeverStallsOneThreadWhoseQuotaCoversAPeriodATickAndASlice) {
    for (unsigned seed = 0; seed < seeds; ++seed) {
        RandomSetup random(seed);
        auto& setup = random.setup;
        setup.groups = {setup.groups.back()};
        GroupSetup& only = setup.groups[0];
        only.parent.reset();
        only.threads = 1;
        only.limit = {
            only.limit.period + setup.host.tick + setup.host.slice, only.limit.period, {}};
        EXPECT_EQ(run_simulation(setup).groups[0].stats.grant_counters().throttles, 0) << seed;
    }
}

TEST(Simulation, EmitsTheSameEventsEachTimeAndInOrder) {
    for (unsigned seed = 0; seed < 10; ++seed) {
        EventCollector first;
        EventCollector second;
        run_simulation(RandomSetup(seed).setup, &first);
        run_simulation(RandomSetup(seed).setup, &second);
        EXPECT_TRUE(first.events == second.events) << seed;
        EXPECT_TRUE(std::ranges::is_sorted(first.events, {}, &Event::time)) << seed;
    }
}

AnalysisResults results_of(const Setup& setup) {
    AnalysisResults results;
    Analyzer analyzer(results);
    simulate(setup, analyzer, [](const JobResult&) {});
    return results;
}

TEST(Simulation, RunsIntoDebtUntilTheNextTickAndRepaysIt) {
    const std::vector<Job> jobs{{at(1s), 1h}};
    auto setup = make_setup(1, 250ms);
    setup.groups = {make_group_setup(1, "/app", {25ms, 100ms, {}}, jobs, 1)};
    // The first tick after 25 ms is at 28 ms. The next period then has 22 ms left, and the first
    // tick after that is at 24 ms.
    EXPECT_THAT(results_of(setup).stalls,
                ElementsAre(Spans(1028ms, 1100ms), Spans(1124ms, 1200ms), Spans(1224ms, 1250ms)));
}

TEST(Simulation, RedistributesReturnedRuntimeAfterFiveMilliseconds) {
    // Two threads take the pool's two slices, and each returns 3.5 ms after half a millisecond.
    const std::vector<Job> jobs(3, {at(1s), 500us});
    auto setup = make_setup(3, 50ms, 0ms);
    setup.groups = {make_group_setup(1, "/app", {10ms, 100ms, {}}, jobs, 3)};
    EXPECT_THAT(results_of(setup).stalls, ElementsAre(Spans(1000ms, 1005500us)));
}

TEST(Simulation, StopsTheTimerAfterAnIdlePeriodAndAccumulatesBurstUntilThen) {
    const std::vector<Job> jobs{{at(1s), 80ms}, {at(1550ms), 40ms}};
    auto setup = make_setup(1, 1s, 0ms);
    setup.groups = {make_group_setup(1, "/app", {50ms, 100ms, 50ms}, jobs, 1)};
    const AnalysisResults results = results_of(setup);
    EXPECT_THAT(results.stalls, IsEmpty());
    EXPECT_THAT(results.periods, ElementsAre(Spans(1000ms, 1100ms), Spans(1100ms, 1200ms),
                                             Spans(1500ms, 1600ms), Spans(1600ms, 1700ms)));
    EXPECT_EQ(results.periods[2].budget, 100ms);
}

TEST(Simulation, SharesACoreAndCountsTheWaitAsRunQueueLatency) {
    const std::vector<Job> jobs(2, {at(1s), 40ms});
    auto setup = make_setup(1, 1s);
    setup.groups = {make_group_setup(1, "/app", {{}, 100ms, {}}, jobs, 2)};
    const GroupSummary app = run_simulation(setup).groups[0];
    // The threads alternate at each tick, so one ends at 76 ms and the other at 80 ms.
    EXPECT_EQ(app.stats.attribution.total.run_queue_wait, 36ms + 40ms);
}

TEST(Simulation, AppliesThePodsLimitToItsContainer) {
    const std::vector<Job> jobs{{at(1s), 1h}};
    auto setup = make_setup(2, 1s, 0ms);
    setup.groups = {make_group_setup(1, "/pod", {30ms, 100ms, {}}),
                    make_group_setup(2, "/pod/app", {80ms, 100ms, {}}, jobs, 1)};
    setup.groups[1].parent = 0;
    const Summary summary = run_simulation(setup);
    EXPECT_EQ(group(summary, 1).stats.stalls.total, 700ms);
    EXPECT_EQ(group(summary, 2).stats.stalls.total, 0ms);
    EXPECT_EQ(group(summary, 2).stats.attribution.total.other_limit_wait, 700ms);
}

TEST(Simulation, UnthrottlesAQueueWhenTheLimitIsWritten) {
    const std::vector<Job> jobs{{at(1s), 1h}};
    auto setup = make_setup(1, 300ms, 0ms);
    setup.groups = {make_group_setup(1, "/app", {10ms, 100ms, {}}, jobs, 1)};
    setup.groups[0].changes = {{at(1050ms), {{}, 100ms, {}}}};
    EXPECT_THAT(results_of(setup).stalls, ElementsAre(Spans(1010ms, 1050ms)));
}

} // namespace
} // namespace ts::simulator
