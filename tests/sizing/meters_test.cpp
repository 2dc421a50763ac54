#include "analysis/detect/listener_fan_out.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "serve/metrics/exposition.hpp"
#include "stream.hpp"

namespace ts {
namespace {

constexpr GroupId pod_id = 1;
constexpr GroupId app_id = 2;

GroupState container(GroupId id, const std::string& name) {
    GroupState state = half_a_cpu(id, "/pod/" + name);
    state.identity.labels = {{"namespace", "shop"}, {"workload", "web"},
                             {"pod", "web-0"},      {"pod_uid", "1"},
                             {"container", name},   {"container_id", name},
                             {"qos", "Burstable"},  {"cpu_request", "231m-256m"}};
    return state;
}

GroupState pod() {
    GroupState state = half_a_cpu(pod_id, "/pod");
    state.limit.quota = 100ms;
    state.identity.labels = {{"pod", "web-0"}, {"pod_uid", "1"}};
    return state;
}

struct Sizing : testing::Test {
    MetricsSnapshot snapshot;
    MetricsCollector collector{{.sizing = true},
                               [this](MetricsSnapshot latest) { snapshot = std::move(latest); }};
    sizing::Meters meters{collector};
    ListenerFanOut listeners{&meters, &collector};
    Stream stream{listeners, {pod(), container(app_id, "app"), container(3, "proxy")}};

    // Returns the values of the series that `serve --sizing` adds for a container, by their names.
    std::map<std::string, double> series_at(Duration time, const std::string& name = "app") {
        stream.send(time, event::Clock{}, 0);
        std::string text;
        MetricsText(std::make_shared<MetricsSnapshot>(snapshot), {}).append(text, SIZE_MAX / 2);
        const std::string last_name = format("workload_id=\"shop/web/{}\"", name);
        std::map<std::string, double> found;
        for (const std::string_view line : split(text, '\n')) {
            const std::size_t names = line.find(last_name);
            if (names == line.npos)
                continue;
            const std::size_t more = names + last_name.size();
            found[format("{}{}", line.substr(14, line.find('{') - 14),
                         line.substr(more, line.find('}') - more))] =
                std::stod(std::string(line.substr(line.rfind(' '))));
        }
        return found;
    }
};

TEST_F(Sizing, AContainerGetsAtMostThirtySeriesAndAPodGetsNone) {
    stream.send(1s, event::Appeared{std::make_shared<GroupState>(container(4, "new"))}, 4);
    const auto series = series_at(20s, "new");
    EXPECT_EQ(series.size(), 30);
    EXPECT_TRUE(series.contains(
        R"(sizing_info,limit_cores="0.5",min_request_cores="0.231",max_request_cores="0.256",qos="Burstable")"));
    EXPECT_EQ(std::ranges::count_if(snapshot.series,
                                    [](const Series& one) { return one.sizing.has_value(); }),
              3);
}

TEST_F(Sizing, ARunInAChildCgroupCountsForItsContainerAlone) {
    EXPECT_FALSE(meters.add_run({9, at(1s), at(2s), 1s}));
    meters.set_path(9, "/pod/app/worker");
    EXPECT_TRUE(meters.add_run({9, at(1s), at(2s), 1s}));
    EXPECT_NEAR(series_at(10s).at("period_demand_cores_sum"), 10, 0.01);
    EXPECT_EQ(series_at(10s, "proxy").at("period_demand_cores_sum"), 0);
}

TEST_F(Sizing, TheStallsOfEachLimitHaveTheirOwnSeries) {
    stream.stall_and_run(1s, 1080ms);
    EXPECT_NEAR(series_at(10s).at(R"(sizing_stalled_seconds_total,limit_cores="0.5")"), 0.08, 1e-4);
    stream.send(11s, event::LimitSet{{200ms, 100ms, 0ms}}, app_id);
    EXPECT_EQ(series_at(20s).at(R"(sizing_stalled_seconds_total,limit_cores="2")"), 0);
}

TEST_F(Sizing, ARestartContinuesTheSeriesOfItsLimit) {
    stream.stall_and_run(1s, 1080ms);
    stream.send(10100ms, event::Removed{}, app_id);
    GroupState restarted = container(5, "app");
    restarted.limit.quota.reset();
    stream.send(10500ms, event::Appeared{std::make_shared<GroupState>(restarted)}, 5);
    stream.send(10501ms, event::LimitSet{{50ms, 100ms, 0ms}}, 5);
    EXPECT_NEAR(series_at(30s).at(R"(sizing_stalled_seconds_total,limit_cores="0.5")"), 0.08, 1e-4);
}

TEST_F(Sizing, TimeWhoseRunsHaveNotArrivedIsNotCountedAsIdle) {
    meters.set_runs_known_until(at(10s));
    EXPECT_LE(series_at(20s).at("period_demand_cores_count"), 100);
    meters.set_runs_known_until(at(300s));
    EXPECT_LE(series_at(300s).at("period_demand_cores_count"), 100);
}

TEST_F(Sizing, TheTimeAroundALossIsNotCountedAsObserved) {
    const double before = series_at(10s).at("period_demand_cores_count");
    meters.distrust_until(at(20s));
    EXPECT_EQ(series_at(20s).at("period_demand_cores_count"), before);
    EXPECT_GT(series_at(30s).at("period_demand_cores_count"), before + 70);
}

} // namespace
} // namespace ts
