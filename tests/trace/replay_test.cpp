#include "trace/tape.hpp"

namespace ts::trace {
namespace {

TimeRange between(const char* from, const char* to) {
    const auto moment = [](const char* text) {
        return text != nullptr ? std::optional(parse_time_spec(text)) : std::nullopt;
    };
    return {moment(from), moment(to), {}};
}

TEST(ARange, ClipsTheStallsAtItsEndsAndKeepsThePeriodsWhole) {
    Findings found;
    Analyzer analyzer(found);
    play(Tape(spinner(100)).bytes(), analyzer, between("6075ms", "6260ms"));
    EXPECT_THAT(found.stalls,
                ElementsAre(Spans(6075ms, 6100ms), Spans(6150ms, 6200ms), Spans(6250ms, 6260ms)));
    EXPECT_TRUE(found.stalls[0].truncated && !found.stalls[1].truncated &&
                found.stalls[2].truncated);
    EXPECT_EQ(found.stalls[0].frozen, 25ms);
    EXPECT_THAT(found.periods, ElementsAre(Spans(6000ms, 6100ms), Spans(6100ms, 6200ms)));
    EXPECT_FALSE(found.periods[0].truncated);
}

TEST(TwoHalves, AddUpToTheWholeWhereverTheCutIs) {
    const std::string bytes = Tape(spinner(50)).bytes();
    for (const char* truncated : {"1ms", "50ms", "100ms", "2s", "3s", "3001ms", "4.07s", "-1ns"}) {
        GroupStats sum = run_simulation(bytes, between(nullptr, truncated)).groups.at(0).stats;
        sum.merge(run_simulation(bytes, between(truncated, nullptr)).groups.at(0).stats);
        EXPECT_EQ(std::tuple(sum.periods, sum.stalled_periods, sum.grant_counters().slices),
                  std::tuple(50U, 50U, 50U))
            << truncated;
        for (const Duration total :
             {sum.usage, sum.stalls.total, sum.freezes.total, sum.grant_counters().kernel_time})
            EXPECT_EQ(total, 2500ms) << truncated;
    }
}

TEST(AWallClockTime, IsFollowedThroughAStepOfThatClock) {
    std::vector<Event> events{snapshot_of(0s, {half_a_cpu()}),
                              {at(10s), 0, event::Clock{1h}},
                              {at(20s), 0, event::End{}}};
    const Summary summary =
        run_simulation(Tape(events).bytes(), between("1970-01-01T01:00:15Z", nullptr));
    EXPECT_EQ(summary.start, at(15s));
}

TEST(ALossJustBeforeARange, MakesItIncompleteUntilTheNextSnapshot) {
    std::vector<Event> events = spinner(50);
    const auto later =
        std::ranges::find_if(events, [](const Event& one) { return one.time > at(3s); });
    events.insert(later, {at(3s), 0, event::Loss{{.events = 5}, true}});
    const std::string bytes = Tape(events).bytes();
    EXPECT_FALSE(run_simulation(bytes, between("3.5s", nullptr)).complete());
    EXPECT_TRUE(run_simulation(bytes, between("4.5s", nullptr)).complete());
    EXPECT_TRUE(run_simulation(bytes, between(nullptr, "2.5s")).complete());
}

TEST(ARangeOutsideTheTrace, IsRefusedWithTheTracesOwnTimes) {
    const std::string bytes = Tape(spinner(50)).bytes();
    const auto why = [&](const char* from, const char* to) {
        return refusal([&] { run_simulation(bytes, between(from, to)); });
    };
    EXPECT_THAT(why("5s", nullptr),
                testing::ContainsRegex("not before the trace's end\n.*lasts 5 s"));
    EXPECT_THAT(why(nullptr, "-6s"), HasSubstr("before the trace's start"));
    EXPECT_THAT(why("3s", "2s"), HasSubstr("is not after --from '3s'"));
}

} // namespace
} // namespace ts::trace
