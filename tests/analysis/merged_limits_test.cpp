#include "output/common/advice_wording.hpp"
#include "output/common/labels.hpp"
#include "query/gate.hpp"
#include "stacks.hpp"

namespace ts {
namespace {

constexpr GroupId pod = 1;
constexpr GroupId app = 2;

GroupState in_pod(GroupId id, const std::string& path, const std::string& container = "") {
    GroupState state = half_a_cpu(id, path);
    state.identity.labels = {{"pod_uid", "u"}, {"container_id", container}};
    return state;
}

std::vector<GroupState> single_container_pod() {
    return {in_pod(pod, "/pod"), in_pod(app, "/pod/app", "a")};
}

TEST(APodOfOneContainer, IsOneRowWithTheUnionOfBothLimitsStalls) {
    Summaries summaries;
    Stream stream(summaries.aggregator, single_container_pod());
    stream.throttle(20ms, 0, 0, app);
    stream.throttle(40ms, 0, 0, pod);
    stream.unthrottle(60ms, 0, 40ms, app);
    stream.unthrottle(100ms, 0, 60ms, pod);
    // Only the pod's pool is empty now, and the container's last count says that a thread runs.
    stream.send(150ms, event::Runnable{1, 1}, app);
    stream.throttle(170ms, 1, 0, pod);
    stream.unthrottle(200ms, 1, 30ms, pod);
    stream.send(210ms, event::TimerFired{1, 0, 0ms, 50ms, true}, app);
    stream.send(300ms, event::Removed{}, app);
    stream.end(1s);

    const Summary total = summaries.aggregator.take_total();
    ASSERT_EQ(total.groups.size(), 1U);
    const GroupSummary& row = total.groups[0];
    EXPECT_EQ(row.info.id, app);
    EXPECT_EQ(row.stats.stalls.lengths.count(), 2U);
    EXPECT_EQ(row.stats.stalls.total, 110ms);
    EXPECT_EQ(row.stats.freezes.total, 110ms);
    EXPECT_EQ(row.stats.grant_counters().kernel_time, 40ms);
    EXPECT_EQ(row.merged_limits.at(0).kernel_time, 90ms);
}

// The pod's periods end at whole tenths of a second, and the container's 50 ms later.
TEST(APodOfOneContainer, CountsASampleAsStalledIfThePodStallsAfterTheContainersPeriodHasEnded) {
    Summaries summaries;
    Stream stream(summaries.aggregator, single_container_pod(), {}, host_with_stacks());
    const auto end_period = [&](Duration time, GroupId group) {
        stream.send(time, event::TimerFired{1, 0, 0ms, 50ms, true}, group);
    };
    const auto sample = [&](Duration time, const char* calls) {
        for (const GroupId group : {app, pod}) {
            stream.send(time, event::Granted{0, GrantKind::slice, 5ms, 5ms}, group);
            stream.send(time, event::CpuTime{5ms}, group);
            stream.send(time, sample_of(calls), group);
        }
    };
    end_period(50ms, app);
    end_period(100ms, pod);
    sample(120ms, "main;heavy");
    end_period(150ms, app);
    stream.throttle(170ms, 0, 0, pod);
    end_period(200ms, pod);
    stream.unthrottle(200ms, 0, 30ms, pod);
    end_period(250ms, app);
    end_period(300ms, pod);
    sample(320ms, "main;light");
    end_period(350ms, app);
    end_period(400ms, pod);
    stream.end(1s);

    const Summary total = summaries.aggregator.take_total();
    ASSERT_EQ(total.groups.size(), 1U);
    EXPECT_EQ(total.groups[0].profile->samples().stalled, 1U);
    EXPECT_EQ(total.groups[0].profile->samples().calm, 1U);
}

TEST(APod, ThatStallsBeforeItsContainerStartsIsStillOneRow) {
    Summaries summaries;
    Stream stream(summaries.aggregator, {single_container_pod()[0]});
    stream.throttle(20ms, 0, 0, pod);
    stream.send(50ms, event::Appeared{std::make_shared<GroupState>(single_container_pod()[1])},
                app);
    stream.unthrottle(100ms, 0, {}, pod);
    stream.end(1s);
    const Summary total = summaries.aggregator.take_total();
    ASSERT_EQ(total.groups.size(), 1U);
    EXPECT_EQ(total.groups[0].stats.stalls.total, 80ms);
}

TEST(APod, WhoseSetUpUsedTheQuotaOfTheContainersFirstPeriodIsStillOneRow) {
    Summaries summaries;
    Stream stream(summaries.aggregator, {single_container_pod()[0]});
    stream.throttle(50ms, 0, 0, pod);
    stream.send(80ms, event::Appeared{std::make_shared<GroupState>(single_container_pod()[1])},
                app);
    for (Duration end = 100ms; end <= 1s; end += 100ms) {
        const GroupId member = end == 100ms ? pod : app;
        if (member == app) {
            stream.send(end - 99ms, event::Granted{0, GrantKind::slice, 5ms, 5ms}, app);
            stream.throttle(end - 50ms, 0, 0, pod);
        }
        stream.send(end, event::Usage{std::make_shared<Thread>(), member, {50ms}}, pod);
        stream.end_period(end, 50ms);
        stream.unthrottle(end, 0, 50ms, pod);
    }
    stream.end(1s);
    const Summary total = summaries.aggregator.take_total();
    ASSERT_EQ(total.groups.size(), 1U);
    EXPECT_EQ(total.groups[0].stats.stalls.total, 500ms);
}

TEST(APod, GetsItsOwnRowBackWhenTheLimitsDifferWithNoTimeLostOrDoubled) {
    Summaries summaries;
    Stream stream(summaries.aggregator, single_container_pod());
    stream.throttle(20ms, 0, 0, pod);
    stream.send(50ms, event::LimitSet{{30ms, 100ms, 0ms}, 30ms}, app);
    stream.unthrottle(100ms, 0, {}, pod);
    stream.end(1s);
    const Summary total = summaries.aggregator.take_total();
    ASSERT_EQ(total.groups.size(), 2U);
    EXPECT_EQ(std::pair(total.groups[0].info.id, total.groups[0].stats.stalls.total),
              std::pair(pod, Duration(50ms)));
    EXPECT_EQ(total.groups[1].stats.stalls.total, 30ms);
}

constexpr GroupId sandbox = 3;

// In each period, `member` uses the pod's 50 ms, and the pod then stalls for the rest.
Summary saturate_pod_from(GroupId member, std::vector<GroupState> groups = single_container_pod()) {
    Summaries summaries;
    Stream stream(summaries.aggregator, std::move(groups));
    const auto name = std::make_shared<NamedCgroup>(NamedCgroup{sandbox, {"/pod/sandbox", "POD"}});
    stream.send(0ms, event::Named{name}, 0);
    for (Duration start{}; start < 2s; start += 100ms) {
        if (member == app)
            stream.send(start + 1ms, event::Granted{0, GrantKind::slice, 5ms, 5ms}, app);
        stream.throttle(start + 50ms, 0, 0, pod);
        stream.send(start + 100ms, event::Usage{std::make_shared<Thread>(), member, {50ms}}, pod);
        stream.end_period(start + 100ms, 50ms);
        stream.unthrottle(start + 100ms, 0, 50ms, pod);
    }
    stream.end(2s);
    return summaries.aggregator.take_total();
}

TEST(APod, WhoseWorkIsOutsideItsContainerKeepsItsOwnRowAndAllItsStalls) {
    const Summary total = saturate_pod_from(sandbox);
    ASSERT_EQ(total.groups.size(), 2U);
    const GroupSummary& worst = total.groups[0];
    EXPECT_EQ(worst.info.id, pod);
    EXPECT_EQ(verdict_of(worst, true), Verdict::saturated);
    EXPECT_EQ(worst.stats.usage, 1s);
    EXPECT_EQ(worst.stats.stalls.total, 1s);
    EXPECT_EQ(total.groups[1].stats.stalls.lengths.count(), 0U);
    EXPECT_EQ(total.groups[1].stats.worst_episodes.size(), 0U);
    EXPECT_EQ(saturate_pod_from(app).groups.size(), 1U);
}

TEST(APod, IsOneRowAgainOnceTheWorkOfItsStartIsSmallBesideTheContainers) {
    const auto rows_after = [](Duration work) {
        Summaries summaries;
        Stream stream(summaries.aggregator, single_container_pod());
        stream.send(100ms, event::Usage{std::make_shared<Thread>(), pod, {40ms}}, pod);
        stream.end_period(100ms, 40ms);
        stream.send(5s, event::Usage{std::make_shared<Thread>(), app, {work}}, pod);
        stream.end_period(5s, work);
        stream.end(6s);
        return summaries.aggregator.take_total().groups.size();
    };
    EXPECT_EQ(rows_after(40ms), 2U);
    EXPECT_EQ(rows_after(1s), 1U);
}

TEST(AGvisorPod, IsNamedAsSuchAndItsEmptyContainerIsNotCalledHealthy) {
    std::vector<GroupState> groups = single_container_pod();
    groups[0].identity.runtimes.emplace_back().kind = "gvisor";
    const Summary total = saturate_pod_from(sandbox, groups);
    ASSERT_EQ(total.groups.size(), 2U);
    EXPECT_EQ(verdict_of(total.groups[0], true), Verdict::saturated);
    const AdviceText advice = explain(total.groups[1], total);
    EXPECT_EQ(advice.verdict.name, "unknown");
    EXPECT_THAT(advice.meaning, HasSubstr("gVisor sandbox"));
    EXPECT_THAT(advice.recommendation.steps.at(0).sentence, HasSubstr("See pod,"));
    EXPECT_THAT(caveats_of(total), ElementsAre(HasSubstr("under gVisor")));
}

TEST(AKataPod, ThatTheNodeDoesNotThrottleIsUnknownAndPassesNoGate) {
    GroupState state = in_pod(pod, "/pod");
    state.identity.labels.push_back({"sandbox", "kata"});
    Summaries summaries;
    Stream stream(summaries.aggregator, {state});
    for (Duration end = 100ms; end <= 2s; end += 100ms)
        stream.end_period(end, 20ms);
    stream.end(2s);
    const Summary total = summaries.aggregator.take_total();
    const AdviceText advice = explain(total.groups.at(0), total);
    EXPECT_EQ(advice.verdict.name, "unknown");
    EXPECT_THAT(advice.meaning, HasSubstr("Kata sandbox"));
    const std::vector<Condition> gate{Condition("stalls.count>0")};
    EXPECT_EQ(check_gate(total, gate).at(0).kind, GateFailure::Kind::sandbox);
}

TEST(Merging, IncludesCrunsNestedCgroupButNotAPodWithTwoContainers) {
    const auto rows_with = [](const GroupState& third) {
        Summaries summaries;
        std::vector<GroupState> groups = single_container_pod();
        groups.push_back(third);
        Stream(summaries.aggregator, groups).end(1s);
        return summaries.aggregator.take_total().groups.size();
    };
    EXPECT_EQ(rows_with(in_pod(3, "/pod/app/container", "a")), 1U);
    EXPECT_EQ(rows_with(in_pod(3, "/pod/sidecar", "b")), 3U);
}

} // namespace
} // namespace ts
