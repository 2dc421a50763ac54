#include "output/common/advice_wording.hpp"
#include "support.hpp"

namespace ts {
namespace {

// Ten seconds under 1200m, with a third of it used and one stall of 80 ms.
GroupSummary spiky() {
    GroupSummary group{{1, {"/app", "app"}, {120ms, 100ms, 0ms}}, 10s, false, {}};
    GroupStats& stats = group.stats;
    stats.usage = 4s;
    stats.allowance = 12s;
    stats.active = 10s;
    stats.stalled_periods = 4;
    stats.count_stall(group.info, {at(0ms), at(80ms), 80ms, 12, 12});
    stats.stalls.total = 80ms;
    stats.episode_cpu.add(192'000'000);
    return group;
}

template <typename Change> Verdict verdict_with(Change change, bool complete = true) {
    GroupSummary group = spiky();
    change(group.stats);
    return verdict_of(group, complete);
}

TEST(EachVerdict, TurnsAtItsThreshold) {
    EXPECT_EQ(verdict_with([](GroupStats& f) { f.attribution.total.run_queue_wait = 399ms; }),
              Verdict::bursty);
    EXPECT_EQ(verdict_with([](GroupStats& f) { f.attribution.total.run_queue_wait = 401ms; }),
              Verdict::contended);
    EXPECT_EQ(verdict_with([](GroupStats& f) {
                  f.attribution.total = {{0s, 1s, 0s, 1s}};
              }),
              Verdict::bursty);
    EXPECT_EQ(verdict_with([](GroupStats& f) { f.starved_periods = 2; }), Verdict::bursty);
    EXPECT_EQ(verdict_with([](GroupStats& f) { f.starved_periods = 3; }), Verdict::starved);
    EXPECT_EQ(verdict_with([](GroupStats& f) { f.usage = 10100ms; }), Verdict::bursty);
    EXPECT_EQ(verdict_with([](GroupStats& f) { f.usage = 10300ms; }), Verdict::saturated);
    const auto short_stalls = [](Duration total) {
        return [=](GroupStats& stats) {
            stats.stalls = {};
            stats.stalls.count(3ms);
            stats.stalls.total = total;
        };
    };
    EXPECT_EQ(verdict_with(short_stalls(499ms)), Verdict::barely_throttled);
    EXPECT_EQ(verdict_with(short_stalls(501ms)), Verdict::bursty);
}

TEST(AVerdict, IsUnknownOnTooLittleOrWhenStallsMayHaveBeenLost) {
    GroupSummary brief = spiky();
    brief.observed = 499ms;
    EXPECT_EQ(verdict_of(brief, true), Verdict::unknown);
    const auto calm = [](GroupStats& stats) { stats.stalls = {}; };
    EXPECT_EQ(verdict_with(calm), Verdict::healthy);
    EXPECT_EQ(verdict_with(calm, false), Verdict::unknown);
}

TEST(Advice, NamesTheRuntimesOwnSettingAndWhatWillNotHelp) {
    GroupSummary group = spiky();
    group.info.identity.runtimes = {{"go", "1.22", 7, "api", 64, "", false, 64, {}}};
    const std::vector<std::string> advice = explain(group, {}).advice;
    EXPECT_THAT(advice.front(), HasSubstr("GOMAXPROCS is 64 and the quota feeds 1.2"));
    // A tenth above the spike's 192 ms is 211.2.
    EXPECT_THAT(advice, testing::Contains(HasSubstr("burst of 92 ms")));
    EXPECT_THAT(advice, testing::Contains(HasSubstr("limit to 2200m")));
    EXPECT_THAT(advice.back(), HasSubstr("a bigger node, a higher request, or an autoscaler"));
}

} // namespace
} // namespace ts
