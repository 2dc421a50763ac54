#include "output/common/advice_wording.hpp"
#include "support.hpp"

namespace ts {
namespace {

// Ten seconds under 1200m, with a third of it used and one stall of 80 ms.
GroupSummary spiky() {
    GroupSummary group{{1, {"/app", "app"}, {120ms, 100ms, 0ms}}, 10s, false, {}};
    Figures& figures = group.figures;
    figures.usage = 4s;
    figures.allowance = 12s;
    figures.active = 10s;
    figures.stalled_periods = 4;
    figures.count_stall(group.info, {at(0ms), at(80ms), 80ms, 12, 12});
    figures.stalls.total = 80ms;
    figures.spike_cpu.add(192'000'000);
    return group;
}

template <typename Change> Verdict verdict_with(Change change, bool complete = true) {
    GroupSummary group = spiky();
    change(group.figures);
    return verdict_of(group, complete);
}

TEST(EachVerdict, TurnsAtItsThreshold) {
    EXPECT_EQ(verdict_with([](Figures& f) { f.shares.total.queued = 399ms; }), Verdict::bursty);
    EXPECT_EQ(verdict_with([](Figures& f) { f.shares.total.queued = 401ms; }), Verdict::contended);
    EXPECT_EQ(verdict_with([](Figures& f) {
                  f.shares.total = {{0s, 1s, 0s, 1s}};
              }),
              Verdict::bursty);
    EXPECT_EQ(verdict_with([](Figures& f) { f.starved_periods = 2; }), Verdict::bursty);
    EXPECT_EQ(verdict_with([](Figures& f) { f.starved_periods = 3; }), Verdict::starved);
    EXPECT_EQ(verdict_with([](Figures& f) { f.usage = 10100ms; }), Verdict::bursty);
    EXPECT_EQ(verdict_with([](Figures& f) { f.usage = 10300ms; }), Verdict::saturated);
    const auto short_stalls = [](Duration total) {
        return [=](Figures& figures) {
            figures.stalls = {};
            figures.stalls.count(3ms);
            figures.stalls.total = total;
        };
    };
    EXPECT_EQ(verdict_with(short_stalls(499ms)), Verdict::brushing);
    EXPECT_EQ(verdict_with(short_stalls(501ms)), Verdict::bursty);
}

TEST(AVerdict, IsUnknownOnTooLittleOrWhenStallsMayHaveBeenLost) {
    GroupSummary brief = spiky();
    brief.present = 499ms;
    EXPECT_EQ(verdict_of(brief, true), Verdict::unknown);
    const auto calm = [](Figures& figures) { figures.stalls = {}; };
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
