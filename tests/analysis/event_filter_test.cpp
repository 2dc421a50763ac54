#include "app/selector_suggestions.hpp"
#include "stream.hpp"

namespace ts {
namespace {

event::Appeared appeared_event(GroupId id, const std::string& path) {
    return {std::make_shared<GroupState>(half_a_cpu(id, path))};
}

TEST(AGlob, SelectsGroupsThatAreCreatedLaterAndOnlyThenTheGroupsAboveThem) {
    AnalysisResults results;
    Stream stream(results, {half_a_cpu(1, "/one"), half_a_cpu(2, "/two")}, {{{"/*/app"}}});
    EXPECT_THAT(results.paths, IsEmpty());
    stream.send(1ms, appeared_event(3, "/two/application"), 3);
    stream.send(2ms, appeared_event(4, "/two/app/inner"), 4);
    EXPECT_THAT(results.paths, ElementsAre("/two", "/two/app/inner"));
}

TEST(AGroupThatIsSelectedLate, AppearsWithItsOpenStallAndItsLatestLimit) {
    Summaries summaries;
    Stream stream(summaries.aggregator, {half_a_cpu(1, "/old")}, {{{"/new"}}});
    stream.send(5ms, event::LimitSet{{20ms, 100ms, 0ms}, 20ms});
    stream.throttle(30ms, 2);
    stream.send(60ms, event::Renamed{std::make_shared<Identity>(Identity{"/new", "new"})});
    stream.unthrottle(100ms, 2);
    stream.end(1s);
    const GroupSummary group = summaries.aggregator.take_total().groups.at(0);
    EXPECT_EQ(group.info.limit.quota, 20ms);
    EXPECT_EQ(group.stats.stalls.total, 40ms);
}

TEST(ASelector, AcceptsNamesAsKubectlDockerAndSystemctlPrintThem) {
    const Identity app{"/kubepods/x",
                       "shop/checkout-7d9f/app",
                       {{"namespace", "shop"},
                        {"workload", "checkout"},
                        {"pod", "checkout-7d9f"},
                        {"container", "app"},
                        {"container_id", "02cb5a1f9d34"}}};
    for (const char* pod :
         {"checkout-7d9f", "shop/checkout-7d9f", "pod/checkout-7d9f", "checkout", "*/check*"})
        EXPECT_TRUE((Selector{{}, {}, {}, pod}.matches(app))) << pod;
    for (const char* container :
         {"app", "/app", "02cb5a", "containerd://02cb5a1f9d34", "shop/*/app"})
        EXPECT_TRUE((Selector{{}, {}, "sh*", {}, container}.matches(app))) << container;
    for (const Selector& selector : {Selector{{}, {}, {}, "prod/checkout"},
                                     {{}, {}, {}, "check"},
                                     {{}, {}, "prod", {}, "app"},
                                     {{}, "*"}})
        EXPECT_FALSE(selector.matches(app));

    const Identity worker{R"(/system.slice/my-app@a\x20b.service/worker)", ""};
    for (const char* unit : {"my-app@a b", R"(my-app@a\x20b.service)", "my-app@*", "system.slice"})
        EXPECT_TRUE((Selector{{}, unit}.matches(worker))) << unit;
}

TEST(ASelectorThatMatchesNothing, ListsTheClosestNames) {
    const std::vector<Identity> seen{{"/system.slice/nginx.service", ""}, {"/docker/1234", ""}};
    EXPECT_EQ(unmatched_text({"/ngnix.service"}, seen),
              "--cgroup '/ngnix.service' matched nothing; the closest names are: "
              "/system.slice/nginx.service");
}

} // namespace
} // namespace ts
