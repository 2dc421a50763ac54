#include "output/common/forecast_wording.hpp"
#include "predict/simulated_trace.hpp"

namespace ts {
namespace {

using simulator::Job;
using testing::Contains;

TEST(DemandExtractor, FindsEachRequestFromSwitchesAndFromGrants) {
    const std::vector<Job> jobs = batches();
    for (const bool switches : {true, false}) {
        const CpuBursts found = SimulatedTrace(app_with_limit({50ms, 100ms, {}}, jobs, switches))
                                    .demand()
                                    .activity.cpu_bursts;
        ASSERT_EQ(found.size(), jobs.size()) << switches;
        // With no switches, the millisecond that a queue keeps can be counted for either request.
        const Duration tolerance = switches ? 0ms : 1ms;
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            EXPECT_LE(std::chrono::abs(found[i].arrival - jobs[i].arrival), tolerance) << i;
            EXPECT_LE(std::chrono::abs(found[i].work - jobs[i].work), tolerance) << i;
        }
    }
}

TEST(DemandExtractor, KeepsTheOneIncidentOfALongTraceWithinItsBudget) {
    // For an hour, a 10 ms request comes every 100 ms. Once, 40 come together.
    std::vector<Job> jobs = simulator::generate_jobs({10, 10ms}, at(1s), at(3601s), {});
    jobs.insert(jobs.begin() + 23'456, 40, jobs[23'456]);
    SimulatedTrace trace(app_with_limit({50ms, 100ms, {}}, jobs, true, 1h), 4000);
    EXPECT_LT(trace.demand().activity.entries(), 2 * 4000);

    const Predictor predictor = trace.predictor();
    const Forecast forecast = predictor.check();
    EXPECT_THAT(forecast.caveats, Contains(Caveat::sampled));
    const GroupStats& replayed = forecast.replay.group().stats;
    EXPECT_EQ(replayed.stalls.lengths.count(), trace.group().stats.stalls.lengths.count());
    EXPECT_GT(replayed.stalls.lengths.count(), 0);
    EXPECT_NEAR(ratio(replayed.usage, 360s), 1, 0.02);
    EXPECT_NEAR(ratio(forecast.replay.summary.duration, 1h), 1, 0.02);
}

TEST(Predictor, PredictsForACgroupThatHadNoLimit) {
    const std::vector<Job> jobs = batches();
    for (const bool switches : {true, false}) {
        SimulatedTrace trace(app_with_limit({{}, 100ms, {}}, jobs, switches));
        const Predictor predictor = trace.predictor();
        // There are eight batches. Each needs 120 ms at 50 ms per period, so it stalls twice.
        EXPECT_EQ(predictor.predict({.millicores = 500}).group().stats.stalls.lengths.count(), 16);
        EXPECT_EQ(predictor.predict({.millicores = 1500}).group().stats.stalls.lengths.count(), 0);
        EXPECT_EQ(predictor.check().has(Caveat::no_limit), !switches);
        EXPECT_THAT(error_text([&] { (void)predictor.predict({.burst = 5ms}); }),
                    HasSubstr("--limit"));
    }
}

TEST(Predictor, ShowsThatOneThreadRemovesStallsButAddsDelay) {
    const std::vector<Job> jobs = batches();
    SimulatedTrace trace(app_with_limit({110ms, 100ms, {}}, jobs));
    const GroupSummary one = trace.predictor().predict({.threads = 1}).group();
    EXPECT_EQ(one.stats.stalls.lengths.count(), 0);
    EXPECT_EQ(one.latency_stats.value_or(LatencyStats()).delay.time_at(100), 3 * 30ms);
}

TEST(Predictor, WeighsDelayByCpuTimeAndNotByWakeUps) {
    // A timer wakes a thread 5,000 times between the batches. Only the 32 requests are delayed.
    std::vector<Job> jobs = batches();
    for (Time time = at(1300ms); time < at(5s); time += 500ms) {
        for (int i = 0; i < 625; ++i)
            jobs.push_back({time + i * 200us, 5us});
    }
    std::ranges::stable_sort(jobs, {}, &Job::arrival);
    SimulatedTrace trace(app_with_limit({50ms, 100ms, {}}, jobs));
    const GroupSummary replayed = trace.predictor().check().replay.group();
    EXPECT_GT(replayed.latency_stats.value_or(LatencyStats()).delay.time_at(50), 50ms);
}

TEST(Predictor, HasARangeThatHoldsBothEndsOfWhatTheTraceHides) {
    // One thread gets 96 ms of work every half second: all at once, or in eight spaced requests.
    std::vector<Job> together = simulator::generate_jobs({16, 12ms, 8}, at(1010ms), at(9s), {});
    std::vector<Job> spaced = together;
    for (std::size_t i = 0; i < spaced.size(); ++i)
        spaced[i].arrival += static_cast<Duration::rep>(i % 8) * 11ms;
    const auto run = [](std::span<const Job> jobs, Duration quota) {
        simulator::Setup setup = app_with_limit({quota, 100ms, {}}, jobs, true, 8s);
        setup.groups[0].threads = 1;
        return setup;
    };
    for (const std::span<const Job> jobs : {std::span(together), std::span(spaced)}) {
        const Ranges range =
            SimulatedTrace(run(jobs, 30ms)).predictor().predict({.millicores = 700}).range;
        const GroupSummary real = run_simulation(run(jobs, 70ms)).groups[0];
        const Duration delay = real.latency_stats.value_or(LatencyStats()).delay.time_at(99);
        EXPECT_LE(range.stalled.low, real.stats.stalls.total);
        EXPECT_GE(range.stalled.high, real.stats.stalls.total);
        EXPECT_LE(range.delay_p99.low, delay);
        EXPECT_GE(range.delay_p99.high, delay);
    }
}

TEST(Predictor, ChangesThePodsLimitWithItsContainersAndSaysThatGuaranteedEnds) {
    const std::vector<Job> jobs = batches();
    const std::vector<Job> sidecars = simulator::generate_jobs({100, 1ms}, at(1s), at(5s), {});
    SimulatedTrace trace(pod(jobs, sidecars));
    const Predictor predictor = trace.predictor();
    EXPECT_TRUE(predictor.replay_is_close());

    const Prediction raised = predictor.predict({.millicores = 1500});
    EXPECT_EQ(raised.effects.pod_limit, (Limit{170ms, 100ms, {}}));
    EXPECT_EQ(raised.group().latency_stats.value_or(LatencyStats()).delay.max(), 0);
    EXPECT_THAT(effect_sentences(raised), Contains(HasSubstr("Guaranteed")));

    const Prediction unlimited = predictor.predict({.millicores = std::optional<std::int64_t>()});
    EXPECT_EQ(unlimited.effects.pod_limit, (Limit{{}, 100ms, {}}));
    EXPECT_FALSE(predictor.predict({.period = 50ms}).effects.ends_guaranteed);
}

TEST(Predictor, LeavesAPodsOwnLimitAsItIsUnlessAskedToRaiseIt) {
    // The pod has 500m, which is less than the sum of 500m and 200m.
    const std::vector<Job> jobs = batches();
    SimulatedTrace trace(pod(jobs, {}, 50ms));
    const Predictor predictor = trace.predictor();
    const Prediction alone = predictor.predict({.millicores = 1500});
    EXPECT_EQ(alone.effects.pod_limit, std::nullopt);
    EXPECT_GT(alone.group().latency_stats.value_or(LatencyStats()).delay.time_at(50), 50ms);
    EXPECT_THAT(effect_sentences(alone),
                Contains(HasSubstr("does not change with its container's")));

    const Prediction both = predictor.predict({.millicores = 1500, .raises_pod = true});
    EXPECT_EQ(both.effects.pod_limit, (Limit{150ms, 100ms, {}}));
    EXPECT_EQ(both.group().latency_stats.value_or(LatencyStats()).delay.max(), 0);
}

TEST(Predictor, NamesAnUnchangedLimitAboveThatCausesStalls) {
    const std::vector<Job> jobs = batches();
    simulator::Setup setup = pod(jobs, {});
    setup.groups[0].identity.labels.clear();
    EXPECT_THAT(effect_sentences(SimulatedTrace(setup).predictor().predict({.millicores = 2000})),
                Contains(HasSubstr("the limit of the parent cgroup pod causes stalls too")));
}

TEST(Predictor, ResizesGoButNotAJvmWhenTheLimitChanges) {
    const std::vector<Job> jobs = batches();
    simulator::Setup setup = app_with_limit({400ms, 100ms, {}}, jobs);
    setup.groups[0].threads = 4;
    setup.groups[0].identity.runtimes = {{"go", "1.25.0", 1, "api", 4, "", true, 8, {}}};
    SimulatedTrace go(setup);
    const Prediction lowered = go.predictor().predict({.millicores = 1000});
    EXPECT_EQ(lowered.setting.threads, 2); // Go uses at least two.
    EXPECT_THAT(effect_sentences(lowered),
                Contains(HasSubstr("api changes its pool to 2 threads")));
    EXPECT_EQ(go.predictor().predict({.millicores = 1000, .threads = 3}).setting.threads, 3);

    setup.groups[0].identity.runtimes[0].kind = "jvm";
    EXPECT_EQ(SimulatedTrace(setup).predictor().predict({.millicores = 1000}).setting.threads, 4);
}

TEST(Predictor, LetsASaturatedGroupUseAllThatItGets) {
    const std::vector<Job> jobs{{at(1s), 1h}};
    SimulatedTrace trace(app_with_limit({50ms, 100ms, {}}, jobs));
    const Predictor predictor = trace.predictor();
    EXPECT_TRUE(predictor.replay_is_close());
    EXPECT_THAT(predictor.check().caveats, ElementsAre(Caveat::saturated));
    EXPECT_NEAR(ratio(predictor.predict({.millicores = 700}).group().stats.stalls.total, 4s), 0.3,
                0.02);
}

TEST(Predictor, GivesTheTimeToFinishAJob) {
    // Two threads need 1 s each. That takes 4 s at 500m, 2 s at 1000m, and 1 s at 2000m or more.
    const std::vector<Job> jobs(2, {at(2s), 1s});
    simulator::Setup setup = app_with_limit({50ms, 100ms, {}}, jobs, false, 12s);
    setup.host.tick = {};
    SimulatedTrace trace(setup);
    const Predictor predictor = trace.predictor();
    EXPECT_EQ(predictor.main_phase(), PhaseKind::job);
    for (const auto& [millicores, seconds] : {std::pair(250, 8), {1000, 2}, {4000, 1}}) {
        const auto time = predictor.predict({.millicores = millicores}).time_to_finish;
        EXPECT_NEAR(ratio(time.value_or(0s), seconds * 1s), 1, 0.06) << millicores;
    }
}

TEST(Goal, FindsTheSmallestValueOfEachParameterOrSaysThatNoneMeetsIt) {
    const std::vector<Job> jobs = batches();
    simulator::Setup setup = app_with_limit({100ms, 100ms, {}}, jobs);
    setup.host.tick = {};
    setup.host.slice = 1ms;
    const Assessment assessment =
        SimulatedTrace(setup).assessment(Goal({Condition("delay.max==0", true)}));
    const std::vector<GoalResult> results = assessment.forecast.value_or(Forecast()).goal_results;
    // A batch needs 120 ms, and the top of the range has a few percent more.
    ASSERT_EQ(results.size(), 3);
    EXPECT_EQ(results[0].prediction.setting.limit.quota, 125ms);
    EXPECT_THAT(results[1].prediction.setting.limit.burst,
                testing::AllOf(testing::Gt(20ms), testing::Le(25ms)));
    EXPECT_EQ(results[0].outcome, GoalOutcome::met);
    EXPECT_EQ(results[1].outcome, GoalOutcome::met);
    EXPECT_EQ(results[2].outcome, GoalOutcome::missed);
}

} // namespace
} // namespace ts
