#include "analysis/summary/multi_trace.hpp"
#include "analysis/summary/sliding_window.hpp"
#include "analysis/summary/verdict.hpp"
#include "output/text/comparison.hpp"
#include "output/text/live.hpp"
#include "output/tui/top.hpp"
#include "stream.hpp"

namespace ts {
namespace {

// A group runs well within its limit for four seconds. The caveat applies from 1.2 s to 1.5 s.
void run_with_caveat(Summaries& summaries, std::string_view caveat) {
    Stream stream(summaries.aggregator);
    for (Duration end = 100ms; end <= 4s; end += 100ms) {
        stream.end_period(end, 10ms);
        if (end != 1200ms && end != 1500ms)
            continue;
        auto contents = std::make_shared<event::Snapshot::Contents>();
        contents->groups = {half_a_cpu()};
        if (end == 1200ms)
            contents->host.caveats = {std::string(caveat)};
        stream.send(end, event::Snapshot{contents}, 0);
    }
    stream.end(4s);
}

Summary total_with(std::string_view caveat) {
    Summaries summaries;
    run_with_caveat(summaries, caveat);
    return summaries.aggregator.take_total();
}

std::string screen_of(const Summary& summary, bool opens_group) {
    TopFrame frame;
    frame.summary = summary;
    Top top;
    if (opens_group)
        top.open(1);
    std::string text;
    for (const Line& line : top.draw(frame, {})) {
        for (const Span& span : line.spans)
            text += span.text;
        text += "\n";
    }
    return text;
}

TEST(ACaveat, AppliesToEverySummaryThatOverlapsItsTime) {
    Summaries summaries(1s);
    run_with_caveat(summaries, sched_ext_caveat);
    SlidingWindow window(3);
    std::vector<bool> complete;
    for (const Summary& interval : summaries.intervals) {
        complete.push_back(interval.complete());
        window.add(interval);
    }
    EXPECT_THAT(complete, ElementsAre(true, false, true, true));
    EXPECT_FALSE(window.merged().complete());
    EXPECT_EQ(verdict_of(window.merged().groups.at(0), true), Verdict::unknown);
    EXPECT_THAT(summaries.aggregator.take_total().host.caveats, ElementsAre(sched_ext_caveat));
}

TEST(ACaveat, ThatHidesStallsLeavesNoGroupHealthy) {
    const Summary total = total_with(sched_ext_caveat);
    for (const std::string& text : {screen_of(total, false), screen_of(total, true),
                                    total_text(total, {}), comparison_text(total, total, {})}) {
        EXPECT_THAT(text, HasSubstr("INCOMPLETE"));
        EXPECT_THAT(text, Not(HasSubstr("healthy")));
    }
    MultiTrace traces;
    traces.add("one", total);
    EXPECT_FALSE(traces.rows().at(0)->complete);
    EXPECT_FALSE(traces.overall().complete());
}

TEST(ACaveat, OfAnotherKindIsShownWhereverAGroupIsHealthy) {
    const Summary total = total_with(vendor_bandwidth_caveat);
    EXPECT_EQ(verdict_of(total.groups.at(0), total.complete()), Verdict::healthy);
    EXPECT_THAT(screen_of(total, false), HasSubstr("CAVEAT"));
    EXPECT_THAT(screen_of(total, true), HasSubstr("ANCK"));
    Summary plain = total;
    plain.host.caveats.clear();
    EXPECT_THAT(comparison_text(total, plain, {}), HasSubstr("Caveat on the earlier trace: this"));
}

TEST(ACaveat, ThatHidesStallsIsKeptHoweverManyOthersThereAre) {
    std::vector<std::string> caveats;
    for (int number = 0; number < 1000; ++number)
        add_caveat(caveats, std::to_string(number));
    add_caveat(caveats, sched_ext_caveat);
    EXPECT_LT(caveats.size(), 100);
    EXPECT_TRUE(hides_stalls(caveats));
}

} // namespace
} // namespace ts
