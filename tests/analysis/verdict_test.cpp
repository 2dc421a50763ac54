#include "analysis/summary/verdict.hpp"
#include "summaries.hpp"

namespace ts {
namespace {

template <typename Change> Verdict verdict_with(Change change, bool complete = true) {
    GroupSummary group = bursty_group();
    change(group.stats);
    return verdict_of(group, complete);
}

TEST(EachVerdict, ChangesAtItsThreshold) {
    EXPECT_EQ(
        verdict_with([](GroupStats& stats) { stats.attribution.total.run_queue_wait = 399ms; }),
        Verdict::bursty);
    EXPECT_EQ(
        verdict_with([](GroupStats& stats) { stats.attribution.total.run_queue_wait = 401ms; }),
        Verdict::contended);
    EXPECT_EQ(verdict_with([](GroupStats& stats) {
                  stats.attribution.total = {{0s, 1s, 0s, 1s}};
              }),
              Verdict::bursty);
    EXPECT_EQ(verdict_with([](GroupStats& stats) { stats.starved_periods = 2; }), Verdict::bursty);
    EXPECT_EQ(verdict_with([](GroupStats& stats) { stats.starved_periods = 3; }), Verdict::starved);
    EXPECT_EQ(verdict_with([](GroupStats& stats) { stats.usage = 10100ms; }), Verdict::bursty);
    EXPECT_EQ(verdict_with([](GroupStats& stats) { stats.usage = 10300ms; }), Verdict::saturated);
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

TEST(AVerdict, IsSaturatedIfNearlyAllTheStallsCameInLongRuns) {
    EXPECT_EQ(verdict_with([](GroupStats& stats) { stats.stalled_in_long_runs = 67ms; }),
              Verdict::bursty);
    EXPECT_EQ(verdict_with([](GroupStats& stats) { stats.stalled_in_long_runs = 69ms; }),
              Verdict::saturated);
}

TEST(AVerdict, IsUnknownWithTooLittleDataOrWhenStallsMayHaveBeenLost) {
    GroupSummary brief = bursty_group();
    brief.observed = 499ms;
    EXPECT_EQ(verdict_of(brief, true), Verdict::unknown);
    const auto no_stalls = [](GroupStats& stats) { stats.stalls = {}; };
    EXPECT_EQ(verdict_with(no_stalls), Verdict::healthy);
    EXPECT_EQ(verdict_with(no_stalls, false), Verdict::unknown);
}

TEST(EachVerdict, KeepsItsReleasedName) {
    std::vector<std::string_view> names;
    for (const Verdict verdict : all_verdicts())
        names.push_back(verdict_info(verdict).name);
    EXPECT_THAT(names, testing::IsSupersetOf({"unknown", "contended", "healthy", "starved",
                                              "brushing", "saturated", "bursty"}));
}

} // namespace
} // namespace ts
