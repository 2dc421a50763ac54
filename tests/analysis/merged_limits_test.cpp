#include "stream.hpp"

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
