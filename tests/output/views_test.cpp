#include "base/text.hpp"
#include "output/common/condition.hpp"
#include "output/common/output.hpp"
#include "output/export/csv.hpp"
#include "output/text/live.hpp"
#include "stream.hpp"

namespace ts {
namespace {

// In one second: four periods, of which one ran dry after 25 ms and stalled for 75.
Summary one_stall(const std::string& path = "/shop/app") {
    Summaries summaries;
    Stream stream(summaries.aggregator, {half_a_cpu(2, "/idle"), half_a_cpu(1, path)});
    stream.hold(25ms, 3);
    stream.end_period(100ms, 50ms);
    stream.release(100ms, 3, 75ms);
    for (const Duration time : {200ms, 300ms, 400ms})
        stream.end_period(time, 25ms);
    stream.end(1s);
    return summaries.aggregator.take_total();
}

TEST(AnInterval, ShowsOnlyTheGroupThatStalledWithItsHeadline) {
    const std::string text = interval_text(one_stall(), {});
    EXPECT_THAT(text, HasSubstr("shop/app   limit 500m (50 ms per 100 ms)   using 25% of it\n"));
    EXPECT_THAT(text,
                HasSubstr("25% of periods stalled · frozen 7.5% of the time · longest stop 75 ms"));
    EXPECT_THAT(text, testing::ContainsRegex("64 – +128 ms +1 .* 20 – +30 ms +1"));
    EXPECT_THAT(text, Not(HasSubstr("idle")));
}

TEST(Text, FitsANarrowTerminal) {
    LiveStyle style;
    style.histograms = {HistogramKind::stall, HistogramKind::exhausted, HistogramKind::use};
    for (const std::size_t width : {70U, 80U}) {
        style.width = width;
        const std::string text = total_text(one_stall(), style);
        for (const std::string_view line : split(text, '\n'))
            EXPECT_LE(display_width(line), width) << line;
    }
}

TEST(AName, CannotActOnATerminalOrBreakOutOfItsJsonString) {
    const Summary summary = one_stall("/\x1b[2J\"\xff\xc2\x9b");
    EXPECT_THAT(total_text(summary, {}), HasSubstr(R"(\x1b[2J"\xff\xc2\x9b)"));
    EXPECT_THAT(summary_json(summary, "summary", 1),
                HasSubstr(R"("path":"/\u001b[2J\"\\xff\u009b")"));
}

TEST(Json, HasNullForWhatWasNotMeasured) {
    const auto json_of = [](const auto& finding) {
        Fields fields;
        add_fields(fields, finding);
        return event_json("some", fields);
    };
    EXPECT_EQ(
        json_of(LimitWrite{at(5ns), {std::nullopt, 100ms, 0ms}}),
        R"({"schema":1,"type":"some","time_ns":5,"quota_us":null,"period_us":100000,"burst_us":0})"
        "\n");
    Period partial;
    partial.truncated = true;
    EXPECT_THAT(json_of(partial), HasSubstr(R"("budget_ns":null)"));
    EXPECT_THAT(summary_json(one_stall(), "summary", 2), HasSubstr(R"("runnable":{"p50":null)"));
}

TEST(ACell, IsNeverAFormulaAndNeverTwoCells) {
    EXPECT_EQ(csv_text("GC Thread#3"), "GC Thread#3");
    EXPECT_EQ(csv_text("=1+1"), "'=1+1");
    EXPECT_EQ(csv_text(" @SUM(A1)"), "' @SUM(A1)");
    EXPECT_EQ(csv_text("a;-2"), R"("a;'-2")");
    EXPECT_EQ(csv_text("a,\"b\""), R"("a,""b""")");
    EXPECT_EQ(csv_text("\t=a\r\n\xff"), R"(\x09=a\x0d\x0a\xff)");
}

TEST(ACondition, TakesUnitsSharesAndEveryComparison) {
    const auto fails = [](const char* text) {
        return !gate_failures(one_stall(), {Condition(text)}).empty();
    };
    for (const char* text : {"stalls.p99>20ms", " stalls.max >= 0.075s", "stalls.total_ns=75000000",
                             "stalled_share>7%", "stalled_share > 0.07", "periods<1", "quota<51ms",
                             "duration<2s", "name==idle", "throttles.count!=0"})
        EXPECT_TRUE(fails(text)) << text;
    for (const char* text : {"stalls.p99>75ms", "stalled_share>8%", "periods>4", "quota_us<50000",
                             "lost.events>0", "name=other"})
        EXPECT_FALSE(fails(text)) << text;
    EXPECT_THAT(gate_failures(one_stall(), {Condition("stalls.p99>20ms")}),
                ElementsAre("stalls.p99>20ms: stalls.p99 is 75 ms in shop/app"));
}

TEST(AGate, FailsOnWhatCannotBeTold) {
    const std::vector<Condition> lenient{Condition("stalls.max>1h")};
    Summary cut_short = one_stall();
    cut_short.truncated = true;
    EXPECT_THAT(gate_failures(cut_short, lenient), ElementsAre(HasSubstr("incomplete")));
    EXPECT_THAT(gate_failures({}, lenient), ElementsAre(HasSubstr("no group")));
    EXPECT_THAT(gate_failures(one_stall(), {Condition("runnable.p50>9")}),
                ElementsAre(HasSubstr("unknown in idle")));
}

TEST(ACondition, ThatIsAmbiguousOrMisspeltIsRefused) {
    const auto why = [](const char* text) { return refusal([&] { (void)Condition(text); }); };
    EXPECT_THAT(why("stalls.p99"), HasSubstr("in quotes"));
    EXPECT_THAT(why("stalls.p99>20"), HasSubstr("has no unit"));
    EXPECT_THAT(why("stall.p99>20ms"), HasSubstr("stalls.p99,"));
    EXPECT_THAT(why("stalled_share>5"), HasSubstr("Write 5% or 0.05"));
    EXPECT_THAT(why("periods=>5"), HasSubstr("'=>' is not one of"));
    EXPECT_THAT(why("periods>5ms"), HasSubstr("not a number"));
}

TEST(AnOutputFile, IsUntouchedUntilThereIsSomethingToWrite) {
    const FakeRoot root{{"/old", "precious, and long"}};
    {
        const Output old(root.path() + "/old");
        const Output fresh(root.path() + "/fresh");
    }
    EXPECT_EQ(read_file(root.path() + "/old"), "precious, and long");
    EXPECT_EQ(read_file(root.path() + "/fresh"), std::nullopt);

    Output output(root.path() + "/old");
    output.write("new");
    output.flush();
    EXPECT_EQ(read_file(root.path() + "/old"), "new");
}

TEST(AnOutputFile, ThatCannotBeWrittenIsAnError) {
    EXPECT_THAT(refusal([] { Output("/no/such/folder"); }), HasSubstr("No such file"));
    Output full("/dev/full");
    full.write("x");
    EXPECT_THAT(refusal([&] { full.flush(); }, ExitStatus::failed), HasSubstr("No space left"));
}

} // namespace
} // namespace ts
