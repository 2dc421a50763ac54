#include "stream.hpp"
#include "view/near_misses.hpp"

namespace ts {
namespace {

event::Appeared appears(GroupId id, const std::string& path) {
    return {std::make_shared<GroupState>(half_a_cpu(id, path))};
}

TEST(AGlob, TakesGroupsThatAreMadeLaterAndOnlyThenTheGroupsAboveThem) {
    Findings found;
    Stream stream(found, {half_a_cpu(1, "/one"), half_a_cpu(2, "/two")}, {{{"/*/app"}}});
    EXPECT_THAT(found.paths, IsEmpty());
    stream.send(1ms, appears(3, "/two/application"), 3);
    stream.send(2ms, appears(4, "/two/app/inner"), 4);
    EXPECT_THAT(found.paths, ElementsAre("/two", "/two/app/inner"));
}

TEST(AGroupThatIsSelectedLate, AppearsWithItsOpenStallAndItsLatestLimit) {
    Summaries summaries;
    Stream stream(summaries.aggregator, {half_a_cpu(1, "/old")}, {{{"/new"}}});
    stream.send(5ms, event::LimitSet{{20ms, 100ms, 0ms}, 20ms});
    stream.hold(30ms, 2);
    stream.send(60ms, event::Renamed{std::make_shared<Identity>(Identity{"/new", "new"})});
    stream.release(100ms, 2);
    stream.end(1s);
    const GroupSummary group = summaries.aggregator.take_total().groups.at(0);
    EXPECT_EQ(group.info.limit.quota, 20ms);
    EXPECT_EQ(group.figures.stalls.total, 40ms);
}

TEST(ASelectorThatMatchesNothing, ListsTheClosestNames) {
    const std::vector<Identity> seen{{"/system.slice/nginx.service", ""}, {"/docker/1234", ""}};
    EXPECT_EQ(
        unmet_text({"/ngnix.service"}, seen),
        "--cgroup '/ngnix.service' matched nothing; the closest: /system.slice/nginx.service");
}

} // namespace
} // namespace ts
