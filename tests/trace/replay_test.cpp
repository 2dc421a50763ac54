#include "trace/memory_trace.hpp"

namespace ts::trace {
namespace {

TimeRange between(const char* from, const char* to) {
    const auto parse = [](const char* text) {
        return text != nullptr ? std::optional(parse_time_spec(text)) : std::nullopt;
    };
    return {parse(from), parse(to), {}};
}

TEST(ReplayRange, TruncatesTheStallsAtItsEndsAndKeepsThePeriodsComplete) {
    AnalysisResults found;
    Analyzer analyzer(found);
    replay_bytes(MemoryTrace(spinning_thread_events(100)).bytes(), analyzer,
                 between("6075ms", "6260ms"));
    EXPECT_THAT(found.stalls,
                ElementsAre(Spans(6075ms, 6100ms), Spans(6150ms, 6200ms), Spans(6250ms, 6260ms)));
    EXPECT_TRUE(found.stalls[0].truncated && !found.stalls[1].truncated &&
                found.stalls[2].truncated);
    EXPECT_EQ(found.stalls[0].frozen, 25ms);
    EXPECT_THAT(found.periods, ElementsAre(Spans(6000ms, 6100ms), Spans(6100ms, 6200ms)));
    EXPECT_FALSE(found.periods[0].truncated);
}

TEST(ReplayRange, TwoHalvesAddUpToTheWholeWhereverTheTraceIsSplit) {
    const std::string bytes = MemoryTrace(spinning_thread_events(50)).bytes();
    for (const char* split_at : {"1ms", "50ms", "100ms", "2s", "3s", "3001ms", "4.07s", "-1ns"}) {
        GroupStats sum = summarise_trace(bytes, between(nullptr, split_at)).groups.at(0).stats;
        sum.merge(summarise_trace(bytes, between(split_at, nullptr)).groups.at(0).stats);
        EXPECT_EQ(std::tuple(sum.periods, sum.stalled_periods, sum.grant_counters().slices),
                  std::tuple(50U, 50U, 50U))
            << split_at;
        for (const Duration total :
             {sum.usage, sum.stalls.total, sum.freezes.total, sum.grant_counters().kernel_time})
            EXPECT_EQ(total, 2500ms) << split_at;
    }
}

TEST(ReplayRange, FollowsTheWallClockWhenItJumps) {
    std::vector<Event> events{snapshot_of(0s, {half_a_cpu()}),
                              {at(10s), 0, event::Clock{1h}},
                              {at(20s), 0, event::End{}}};
    const Summary summary =
        summarise_trace(MemoryTrace(events).bytes(), between("1970-01-01T01:00:15Z", nullptr));
    EXPECT_EQ(summary.start, at(15s));
}

TEST(ReplayRange, IsIncompleteIfItStartsBetweenALossAndTheNextSnapshot) {
    std::vector<Event> events = spinning_thread_events(50);
    const auto later =
        std::ranges::find_if(events, [](const Event& one) { return one.time > at(3s); });
    events.insert(later, {at(3s), 0, event::Loss{{.events = 5}, true}});
    const std::string bytes = MemoryTrace(events).bytes();
    EXPECT_FALSE(summarise_trace(bytes, between("3.5s", nullptr)).complete());
    EXPECT_TRUE(summarise_trace(bytes, between("4.5s", nullptr)).complete());
    EXPECT_TRUE(summarise_trace(bytes, between(nullptr, "2.5s")).complete());
}

TEST(ReplayRange, IsRejectedOutsideTheTraceWithTheTracesTimesInTheError) {
    const std::string bytes = MemoryTrace(spinning_thread_events(50)).bytes();
    const auto error_for = [&](const char* from, const char* to) {
        return error_text([&] { summarise_trace(bytes, between(from, to)); });
    };
    EXPECT_THAT(error_for("5s", nullptr),
                testing::ContainsRegex("not before the trace's end\n.*lasts 5 s"));
    EXPECT_THAT(error_for(nullptr, "-6s"), HasSubstr("before the trace's start"));
    EXPECT_THAT(error_for("3s", "2s"), HasSubstr("is not after --from '3s'"));
}

} // namespace
} // namespace ts::trace
