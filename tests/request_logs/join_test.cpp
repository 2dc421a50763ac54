#include "base/format.hpp"
#include "request_logs/join/explain.hpp"
#include "request_logs/join/joiner.hpp"
#include "request_logs/logs.hpp"

#include <random>

namespace ts::request_logs {
namespace {

using testing::AllOf;

// The traces start at noon, when the node has been up for 100 s.
constexpr Duration uptime = 100s;
constexpr Duration unix_offset = noon.time_since_epoch() - uptime;

GroupState group(GroupId id, const std::string& path, std::vector<Label> labels = {}) {
    GroupState state;
    state.id = id;
    state.identity = {path, path.substr(1), std::move(labels)};
    return state;
}

GroupState container(GroupId id, const std::string& pod, const std::string& name) {
    return group(id, "/pods/" + pod + (name.empty() ? "" : "/" + name),
                 {{"namespace", "shop"},
                  {"pod", pod},
                  {"pod_uid", "uid-" + pod},
                  {"workload", pod.substr(0, pod.find('-'))},
                  {"container", name}});
}

std::vector<GroupState> node() {
    return {group(1, "/pods"), container(2, "cart-1", ""), container(3, "cart-1", "app"),
            container(4, "cart-1", "proxy"), container(5, "search-1", "app")};
}

Event snapshot_of(std::vector<GroupState> groups, bool lead_in = false) {
    using Contents = event::Snapshot::Contents;
    Contents contents{{}, unix_offset, std::move(groups)};
    contents.host.name = "node-1";
    return {at(uptime), 0, event::Snapshot{std::make_shared<Contents>(contents), lead_in}};
}

// Returns a plain log. Each request is an end, counted from noon, and a latency.
std::string ending_at(const std::vector<Logged>& requests) {
    std::string text = "end_unix_ns,latency_ns\n";
    for (const auto& [end, latency] : requests)
        text += format("{},{}\n", (noon + end).time_since_epoch().count(), latency.count());
    return text;
}

struct Join {
    explicit Join(const std::string& text, std::vector<GroupState> groups = {group(1, "/app")},
                  bool has_selectors = false, bool lead_in = false)
        : log(log_of(text)), joiner(log, has_selectors) {
        joiner.send_to(sink);
        joiner.accept(snapshot_of(std::move(groups), lead_in));
    }

    template <typename What> void send(Duration since_noon, What what, GroupId id = 0) {
        joiner.accept({at(uptime + since_noon), id, std::move(what)});
    }

    std::string end(Duration since_noon = 10s) {
        send(since_noon, event::End{});
        return text_of(explain_join(log, joiner.result()));
    }

    [[nodiscard]] std::vector<Logged> requests(GroupId id = 1) const {
        std::vector<Logged> found;
        for (const Event& event : sink.events) {
            if (const auto* request = std::get_if<event::Request>(&event.what);
                request != nullptr && event.group == id)
                found.emplace_back(event.time - request->age - at(uptime), request->latency);
        }
        return found;
    }

    RequestLog log;
    EventCollector sink;
    Joiner joiner;
};

TEST(Joiner, RequestsAreSentInOrderAtTheirEndsAndOnlyDuringTheTrace) {
    Join join(ending_at({{3001ms, 5ms}, {-1ms, 1ms}, {1001ms, 7ms}, {10001ms, 1ms}, {10s, 2ms}}));
    join.send(2s, event::CpuTime{1ms}, 1);
    EXPECT_THAT(join.end(), HasSubstr("Of the 5 requests, 3 ended during the time that was read"));
    EXPECT_THAT(join.requests(),
                ElementsAre(Logged(1001ms, 7ms), Logged(3001ms, 5ms), Logged(10s, 2ms)));
    EXPECT_TRUE(std::ranges::is_sorted(join.sink.events, {}, &Event::time));
    EXPECT_EQ(std::get<event::Snapshot>(join.sink.events[0].what).contents->host.requests,
              RequestSource::log);
}

TEST(Joiner, AStepOfTheWallClockIsFollowed) {
    Join join(ending_at({{1001ms, 1ms}, {3601s, 2ms}, {3603s, 3ms}}));
    join.send(2s, event::Clock{unix_offset + 1h});
    join.end();
    EXPECT_THAT(join.requests(),
                ElementsAre(Logged(1001ms, 1ms), Logged(1s, 2ms), Logged(3s, 3ms)));
    EXPECT_TRUE(std::ranges::is_sorted(join.sink.events, {}, &Event::time));
}

TEST(Joiner, RequestsOfTheLeadInAreNotCounted) {
    Join join(ending_at({{501ms, 1ms}, {1501ms, 1ms}}), {group(1, "/app")}, false, true);
    join.send(1s, event::Begin{});
    EXPECT_THAT(join.end(), HasSubstr("Of the 2 requests, 1 ended"));
}

TEST(Joiner, AGroupGetsRequestsOnlyWhileItExistsAndHasTheName) {
    Join join("end_unix_s,latency_ms,pod\n1772366400.5,1,cart-1\n1772366401.5,2,cart-1\n"
              "1772366402.5,3,cart-1\n1772366403.5,4,cart-1\n",
              {});
    join.send(1s, event::Appeared{std::make_shared<GroupState>(group(1, "/pods/cart-1"))}, 1);
    join.send(2s, event::Renamed{std::make_shared<Identity>(container(1, "cart-1", "").identity)},
              1);
    join.send(3s, event::Removed{}, 1);
    EXPECT_THAT(join.end(), HasSubstr("left out 3"));
    EXPECT_THAT(join.requests(), ElementsAre(Logged(2500ms, 3ms)));
}

TEST(Joiner, UnnamedRequestsNeedASelectorAmongUnrelatedGroups) {
    const std::string log = ending_at({{1001ms, 1ms}});
    EXPECT_THAT(error_text([&] { Join(log, node()).end(); }),
                AllOf(HasSubstr("2 groups"), HasSubstr("--pod")));
    EXPECT_THAT(Join(log, node(), true).end(), HasSubstr("which of 2 groups"));
    std::vector<GroupState> one_pod = node();
    one_pod.pop_back();
    EXPECT_EQ(Join(log, one_pod).end(), "");
}

TEST(Joiner, ALogOfOtherPodsIsRefusedWithBothSetsOfNamesAsPlainText) {
    Join join("end_unix_s,latency_ms,pod\n1772366400.5,1,pay\x1b[2J\n", node());
    EXPECT_THAT(error_text([&] { join.end(); }, ExitStatus::failed),
                AllOf(HasSubstr("'pay\\x1b[2J'"), HasSubstr("'cart-1' and 'search-1'")));
}

TEST(Joiner, ALogOfAnotherTimeIsRefusedWithTheOffsetOfATimeZoneIfOneFits) {
    const auto refusal = [](Duration late) {
        return error_text(
            [&] {
                Join(ending_at({{late + 1ms, 1ms}, {late + 9s, 1ms}})).end();
            },
            ExitStatus::failed);
    };
    EXPECT_THAT(refusal(2h), HasSubstr("give --log-offset -2h."));
    EXPECT_THAT(refusal(-5h - 30min), HasSubstr("give --log-offset 5h30m."));
    EXPECT_THAT(refusal(7min), HasSubstr("Use the log of the same run"));
    EXPECT_THAT(Join(ending_at({{-1ms, 1ms}, {11s, 1ms}})).end(), HasSubstr("earlier and later"));
}

TEST(Joiner, TheLogReplacesTheRequestsOfTheTraceAndIsComparedWithThem) {
    const auto compare = [](bool by_nginx, Duration measured, int measured_count) {
        std::string text = by_nginx ? "" : "end_unix_s,latency_s\n";
        for (int index = 0; index < 100; ++index)
            text += format("1772366401.{:03}{}0.020\n", index, by_nginx ? ' ' : ',');
        Join join(text);
        for (int index = 0; index < measured_count; ++index)
            join.send(1050ms, event::Request{.latency = measured}, 1);
        join.send(2s, event::Loss{{.requests = 3}});
        std::string messages = join.end();
        EXPECT_EQ(join.sink.events.size(), 1 + 100 + 1);
        return messages;
    };
    EXPECT_THAT(compare(false, 19500us, 100),
                AllOf(HasSubstr("100 requests (p50 20 ms, p99 20 ms)"), HasSubstr("agree")));
    EXPECT_THAT(compare(false, 15ms, 100), HasSubstr("a client also counts the network"));
    EXPECT_THAT(compare(true, 80ms, 100), HasSubstr("waited in its socket"));
    EXPECT_THAT(compare(true, 20ms, 50), HasSubstr("other replicas"));
}

// Returns the groups for the first of the names. The others are also in the log.
std::vector<GroupId> groups_for(const std::vector<Names>& names,
                                std::vector<GroupState> groups = node(),
                                bool has_selectors = false) {
    std::vector<Origin> origins;
    origins.reserve(names.size());
    for (const Names& one : names)
        origins.push_back({.names = one});
    Matcher matcher(origins, has_selectors);
    matcher.update(snapshot_of(std::move(groups)));
    return matcher.match(0).groups;
}

TEST(Matcher, APodsRequestsGoToItsGroupsAndToThoseAbove) {
    EXPECT_THAT(groups_for({{.pod = "cart-1"}}), ElementsAre(1, 2, 3, 4));
    EXPECT_THAT(groups_for({{.pod = "cart-1", .container = "app"}}), ElementsAre(1, 2, 3));
    EXPECT_THAT(groups_for({{.pod_uid = "uid-search-1"}}), ElementsAre(1, 5));
    EXPECT_THAT(groups_for({{.pod = "cart-1", .k8s_namespace = "test"}}), IsEmpty());
    EXPECT_THAT(groups_for({{.pod = "cart-2", .service = "cart"}}), IsEmpty());
}

TEST(Matcher, WeakNamesAreUsedIfTheyMatch) {
    EXPECT_THAT(groups_for({{.host = "search-1", .service = "x"}}), ElementsAre(1, 5));
    EXPECT_THAT(groups_for({{.service = "search"}}), ElementsAre(1, 5));
    EXPECT_THAT(groups_for({{.service = "search.shop"}}), ElementsAre(1, 5));
    EXPECT_THAT(groups_for({{.host = "x", .service = "y"}}), ElementsAre(1, 2, 3, 4, 5));
}

TEST(Matcher, OtherReplicasAndOtherServicesAreLeftOut) {
    EXPECT_THAT(groups_for({{.host = "search-2", .service = "search"}}), IsEmpty());
    EXPECT_THAT(groups_for({{.service = "pay"}, {.service = "cart"}}), IsEmpty());
    const std::vector unit{group(1, "/system.slice/cart.service", {{"unit", "cart.service"}})};
    const Names here{.host = "node-1.example.com", .service = "cart"};
    const Names there{.host = "node-2.example.com", .service = "cart"};
    EXPECT_THAT(groups_for({here, there}, unit), ElementsAre(1));
    EXPECT_THAT(groups_for({there, here}, unit), IsEmpty());
}

TEST(Matcher, ASelectorChoosesTheGroupOfTheOnlyPodIfTheTraceHasNoPodNames) {
    const std::vector app{group(1, "/app")};
    EXPECT_THAT(groups_for({{.pod = "a"}}, app, true), ElementsAre(1));
    EXPECT_THAT(groups_for({{.pod = "a"}}, app, false), IsEmpty());
    EXPECT_THAT(groups_for({{.pod = "a"}, {.pod = "b"}}, app, true), IsEmpty());
}

// A busy server is frozen for the last 40 ms of each of 100 periods, and the log's clock is
// `ahead`.
std::optional<ClockMismatch> check_busy_server(Duration ahead, bool obeys_freezes = true) {
    std::mt19937 random(1);
    SortedRecords records;
    for (Duration start = -15s; start < 25s; start += 1us * (random() % 2000)) {
        Duration end = start + 3ms;
        if (const Duration phase = (end + 20s) % 100ms; obeys_freezes && phase >= 60ms)
            end += 100ms - phase;
        records.add({noon + end + ahead, end - start});
    }
    records.finish();
    std::vector<WallInterval> freezes;
    for (Duration period{}; period < 10s; period += 100ms)
        freezes.push_back({noon + period + 60ms, noon + period + 100ms});
    return check_clock({records, {true}}, freezes);
}

TEST(ClockCheck, FreezesInEveryPeriodGiveTheSmallestShiftAndASecondOne) {
    EXPECT_FALSE(check_busy_server(0ms));
    const ClockMismatch mismatch = check_busy_server(230ms).value_or(ClockMismatch());
    EXPECT_LE(abs(mismatch.shift.value_or(1h) + 30ms), 2ms);
    EXPECT_LE(abs(mismatch.other_shift.value_or(1h) - 70ms), 2ms);
}

TEST(ClockCheck, AServerThatLogsNoWaitStillShowsItsOffset) {
    std::mt19937 random(1);
    std::vector<WallInterval> freezes;
    SortedRecords records;
    // After each freeze the server reads three requests, and logs 1 ms for each.
    for (WallTime start = noon; start < noon + 30s; start += 100ms * (1 + random() % 9)) {
        freezes.push_back({start, start + 40ms});
        for (const Duration after : {1ms, 2ms, 3ms})
            records.add({start + 40ms + after - 25ms, 1ms});
    }
    records.finish();
    const auto mismatch = check_clock({records, {true}, true}, freezes).value_or(ClockMismatch());
    EXPECT_LE(abs(mismatch.shift.value_or(1h) - 25ms), 5ms);
}

TEST(ClockCheck, RepliesThatIgnoreTheFreezesFitNoShift) {
    const ClockMismatch mismatch = check_busy_server(0ms, false).value_or(ClockMismatch());
    // There is a reply in each millisecond, and 36 ms of each freeze are looked at.
    EXPECT_NEAR(static_cast<double>(mismatch.replies_in_freezes), 3600, 200);
    EXPECT_EQ(mismatch.shift, std::nullopt);
}

} // namespace
} // namespace ts::request_logs
