// These tests use the simulator in place of a kernel. tests/commands compares predictions with a
// real kernel.
#include "output/common/config_snippets.hpp"
#include "output/common/forecast_wording.hpp"
#include "predict/goal.hpp"
#include "predict/run_simulation.hpp"
#include "simulator/setups.hpp"

namespace ts {
namespace {

using simulator::Job;
using simulator::make_group_setup;
using testing::Contains;

// Returns a batch of four 30 ms requests every half second. Each batch starts 10 ms into a period.
std::vector<Job> batches() {
    return simulator::generate_jobs({8, 30ms, 4}, at(1010ms), at(5s), {});
}

struct Recording {
    explicit Recording(const simulator::Setup& setup)
        : summary(run_simulation(setup, &extractor)) {}

    [[nodiscard]] Predictor predictor(GroupId id) const {
        return {
            extractor.trace_demand(), summary,
            *std::ranges::find_if(summary.groups, [&](auto& one) { return one.info.id == id; })};
    }

    DemandExtractor extractor;
    Summary summary;
};

simulator::Setup app_with_limit(Limit limit, std::span<const Job> jobs, bool switches) {
    simulator::Setup setup = simulator::make_setup(8, 4s);
    setup.host.switches = switches;
    setup.groups = {make_group_setup(2, "/app", limit, jobs, 8)};
    return setup;
}

// Returns a Guaranteed pod with an application and a sidecar.
simulator::Setup pod(std::span<const Job> jobs, std::span<const Job> sidecars) {
    simulator::Setup setup = simulator::make_setup(8, 4s);
    setup.host.switches = true;
    setup.groups = {make_group_setup(1, "/pod", {70ms, 100ms, {}}),
                    make_group_setup(2, "/pod/app", {50ms, 100ms, {}}, jobs, 4),
                    make_group_setup(3, "/pod/proxy", {20ms, 100ms, {}}, sidecars, 1)};
    for (simulator::GroupSetup& one : setup.groups) {
        one.identity.labels = {{"pod_uid", "u"}, {"qos", "Guaranteed"}};
        if (one.id > 1) {
            one.identity.labels.push_back({"container_id", one.identity.name});
            one.parent = 0;
        }
    }
    return setup;
}

TEST(DemandExtractor, FindsEachRequestFromSwitchesAndFromGrants) {
    const std::vector<Job> jobs = batches();
    for (const bool switches : {true, false}) {
        const Recording recording(app_with_limit({50ms, 100ms, {}}, jobs, switches));
        const Demand& demand = recording.extractor.trace_demand().groups.at(2);
        ASSERT_EQ(demand.jobs.size(), jobs.size()) << switches;
        // With no switches, the millisecond that a queue keeps can be counted for either request.
        const Duration tolerance = switches ? 0ms : 1ms;
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            EXPECT_LE(std::chrono::abs(demand.jobs[i].arrival - jobs[i].arrival), tolerance) << i;
            EXPECT_LE(std::chrono::abs(demand.jobs[i].work - jobs[i].work), tolerance) << i;
        }
        EXPECT_EQ(demand.max_concurrent, 4);
    }
}

TEST(Predictor, PredictsForACgroupThatHadNoLimit) {
    const std::vector<Job> jobs = batches();
    for (const bool switches : {true, false}) {
        const Recording recording(app_with_limit({{}, 100ms, {}}, jobs, switches));
        const Predictor predictor = recording.predictor(2);
        // There are eight batches. Each needs 120 ms at 50 ms per period, so it stalls twice.
        EXPECT_EQ(predictor.predict({.millicores = 500}).group().stats.stalls.lengths.count(), 16);
        EXPECT_EQ(predictor.predict({.millicores = 1500}).group().stats.stalls.lengths.count(), 0);
        EXPECT_EQ(std::ranges::count(predictor.check().caveats, Caveat::no_limit),
                  switches ? 0 : 1);
        EXPECT_THAT(error_text([&] { (void)predictor.predict({.burst = 5ms}); }),
                    HasSubstr("--limit"));
    }
}

TEST(Predictor, ShowsThatOneThreadRemovesStallsButAddsDelay) {
    const std::vector<Job> jobs = batches();
    const Recording recording(app_with_limit({110ms, 100ms, {}}, jobs, true));
    const GroupSummary one = recording.predictor(2).predict({.threads = 1}).group();
    EXPECT_EQ(one.stats.stalls.lengths.count(), 0);
    EXPECT_EQ(one.latency_stats.value_or(LatencyStats()).delay.time_at(100), 3 * 30ms);
}

TEST(Predictor, ChangesThePodsLimitWithItsContainersAndSaysThatGuaranteedEnds) {
    const std::vector<Job> jobs = batches();
    const std::vector<Job> sidecars = simulator::generate_jobs({100, 1ms}, at(1s), at(5s), {});
    const Recording recording(pod(jobs, sidecars));
    const Predictor predictor = recording.predictor(2);
    EXPECT_TRUE(predictor.check().replay_is_close);

    const Prediction raised = predictor.predict({.millicores = 1500});
    EXPECT_EQ(raised.effects.pod_limit, (Limit{170ms, 100ms, {}}));
    EXPECT_EQ(raised.group().latency_stats.value_or(LatencyStats()).delay.max(), 0);
    EXPECT_THAT(effect_sentences(raised), Contains(HasSubstr("Guaranteed")));
    EXPECT_THAT(
        snippets_for({Parameter::limit, true, raised}, predictor.check().replay.setting)[0].text,
        HasSubstr("requests: {cpu: 1500m}, limits: {cpu: 1500m}"));

    const Prediction unlimited = predictor.predict({.millicores = std::optional<std::int64_t>()});
    EXPECT_EQ(unlimited.effects.pod_limit, (Limit{{}, 100ms, {}}));
    EXPECT_FALSE(predictor.predict({.period = 50ms}).effects.ends_guaranteed);
}

TEST(Predictor, NamesAnUnchangedLimitAboveThatCausesStalls) {
    const std::vector<Job> jobs = batches();
    simulator::Setup setup = pod(jobs, {});
    setup.groups[0].identity.labels.clear();
    const Recording recording(setup);
    EXPECT_THAT(effect_sentences(recording.predictor(2).predict({.millicores = 2000})),
                Contains(HasSubstr("the limit of the parent cgroup pod causes stalls too")));
}

TEST(Predictor, ResizesALanguageRuntimeThatFollowsItsLimit) {
    const std::vector<Job> jobs = batches();
    simulator::Setup setup = app_with_limit({400ms, 100ms, {}}, jobs, true);
    setup.groups[0].threads = 4;
    setup.groups[0].identity.runtimes = {{"go", "1.25.0", 7, "api", 4, "", true, 8, {}}};
    const Recording recording(setup);
    const Predictor predictor = recording.predictor(2);
    const Prediction lowered = predictor.predict({.millicores = 1000});
    EXPECT_EQ(lowered.setting.threads, 2); // Go uses at least two.
    EXPECT_THAT(effect_sentences(lowered),
                Contains(HasSubstr("api changes its pool to 2 threads")));
    EXPECT_EQ(predictor.predict({.millicores = 1000, .threads = 3}).setting.threads, 3);
}

TEST(Predictor, SaysThatASaturatedGroupHidesItsDemand) {
    const std::vector<Job> jobs{{at(1s), 1h}};
    const Recording recording(app_with_limit({50ms, 100ms, {}}, jobs, true));
    const Forecast forecast = recording.predictor(2).check();
    EXPECT_TRUE(forecast.replay_is_close);
    EXPECT_THAT(forecast.caveats, ElementsAre(Caveat::saturated));
}

TEST(Goal, FindsTheSmallestValueOfEachParameterOrSaysThatNoneMeetsIt) {
    const std::vector<Job> jobs = batches();
    simulator::Setup setup = app_with_limit({100ms, 100ms, {}}, jobs, true);
    setup.host.tick = {};
    setup.host.slice = 1ms;
    const Recording recording(setup);
    Forecast forecast;
    solve_goals({Condition("delay.max==0", true)}, recording.predictor(2), {}, forecast);
    const std::vector<GoalResult>& goal_results = forecast.goal_results;
    // A batch needs 120 ms.
    ASSERT_EQ(goal_results.size(), 3);
    EXPECT_EQ(goal_results[0].prediction.setting.limit.quota, 120ms);
    EXPECT_EQ(goal_results[1].prediction.setting.limit.burst, 20ms);
    EXPECT_TRUE(goal_results[0].met && goal_results[1].met && !goal_results[2].met);
}

TEST(ConfigSnippets, QuoteANameThatAShellWouldRun) {
    GoalResult result{Parameter::burst, true, {{{50ms, 100ms, 20ms}, 1}, {}, {}}};
    result.prediction.summary.groups.emplace_back().info.identity.path = "/a'; reboot #";
    EXPECT_EQ(snippets_for(result, {{50ms, 100ms, 0ms}, 1})[0].text,
              R"(echo 20000 >'/sys/fs/cgroup/a'\''; reboot #/cpu.max.burst')");
}

} // namespace
} // namespace ts
