#include "base/text.hpp"
#include "stream.hpp"
#include "view/json.hpp"
#include "view/live_text.hpp"
#include "view/output.hpp"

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
    style.histograms = {HistogramKind::stall, HistogramKind::dry, HistogramKind::use};
    for (const std::size_t width : {70U, 80U}) {
        style.width = width;
        const std::string text = total_text(one_stall(), style);
        for (const std::string_view line : split(text, '\n'))
            EXPECT_LE(columns(line), width) << line;
    }
}

TEST(AName, CannotActOnATerminalOrBreakOutOfItsJsonString) {
    const Summary summary = one_stall("/\x1b[2J\"\xff\xc2\x9b");
    EXPECT_THAT(total_text(summary, {}), HasSubstr(R"(\x1b[2J"\xff\xc2\x9b)"));
    EXPECT_THAT(summary_json(summary, "summary", 1),
                HasSubstr(R"("path":"/\u001b[2J\"\\xff\u009b")"));
}

TEST(Json, HasNullForWhatWasNotMeasured) {
    const GroupInfo group{7, {"/a", "a"}, {std::nullopt, 100ms, 0ms}};
    EXPECT_EQ(limit_json(group, at(5ns), 100ns),
              R"({"schema":1,"type":"limit","path":"/a","id":7,"name":"a","unix_ns":105,)"
              R"("time_ns":5,"quota_us":null,"period_us":100000,"burst_us":0})"
              "\n");
    Period partial;
    partial.cut = true;
    EXPECT_THAT(event_json(group, partial, {}), HasSubstr(R"("budget_ns":null)"));
    EXPECT_THAT(summary_json(one_stall(), "summary", 2), HasSubstr(R"("runnable":{"p50":null)"));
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
