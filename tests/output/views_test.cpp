#include "base/text.hpp"
#include "output/export/csv.hpp"
#include "output/json/objects.hpp"
#include "output/text/live.hpp"
#include "output/text/sections.hpp"
#include "output/tui/screen_buffer.hpp"
#include "summaries.hpp"

namespace ts {
namespace {

// Returns what a format writes for the events that `send` gives to its writer.
template <typename Send> std::string events_as(std::string_view format_name, Send send) {
    using enum EventType;
    const FakeRoot root{};
    Output output(root.path() + "/events");
    send(*find_format(format_name)
              ->events(output, {stall, freeze, throttle, period, grant, limit, thread_switch}));
    output.flush();
    return read_file(root.path() + "/events").value_or("");
}

TEST(AnInterval, ShowsOnlyTheGroupThatStalledWithItsHeadline) {
    const std::string text = interval_text(one_stall(), {});
    EXPECT_THAT(text, HasSubstr("shop/app   limit 500m (50 ms per 100 ms)   using 25% of it\n"));
    EXPECT_THAT(
        text, HasSubstr("25% of periods stalled · frozen 7.5% of the time · longest freeze 75 ms"));
    EXPECT_THAT(text, testing::ContainsRegex("64 – +128 ms +1 .* 20 – +30 ms +1"));
    EXPECT_THAT(text, Not(HasSubstr("idle")));
}

TEST(Text, FitsANarrowTerminal) {
    ViewOptions view;
    view.histograms = {HistogramKind::stall, HistogramKind::exhausted, HistogramKind::use};
    for (const std::size_t width : {70U, 80U}) {
        view.width = width;
        const std::string text = total_text(one_stall(), view);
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
    const GroupInfo group{1, {"/a", "a"}, {std::nullopt, 100ms, 0ms}};
    EXPECT_EQ(events_as("json", [&](Listener& writer) { writer.on_limit(group, at(5ns)); }),
              R"({"schema":1,"type":"limit","path":"/a","id":1,"name":"a","unix_ns":5,"time_ns":5,)"
              R"("quota_us":null,"period_us":100000,"burst_us":0})"
              "\n");
    Period partial;
    partial.truncated = true;
    EXPECT_THAT(events_as("json", [&](Listener& writer) { writer.on_period(group, partial); }),
                HasSubstr(R"("budget_ns":null)"));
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

TEST(Csv, HasAColumnForEveryFieldOfEveryEvent) {
    const std::string csv = events_as("csv", [](Listener& writer) {
        const GroupInfo group;
        writer.on_start({}, {});
        writer.on_stall(group, {});
        writer.on_freeze(group, {});
        writer.on_throttle(group, {});
        writer.on_period(group, {});
        writer.on_grant(group, {});
        writer.on_limit(group, {});
        writer.on_switch(group, {}, {std::make_shared<Thread>()});
        writer.on_loss({}, {});
    });
    const auto lines = split(csv, '\n');
    ASSERT_EQ(lines.size(), 9U);
    for (const std::string_view line : lines)
        EXPECT_EQ(std::ranges::count(line, ','), std::ranges::count(lines[0], ',')) << line;
}

TEST(Wrapping, KeepsAUnitWithItsNumber) {
    EXPECT_EQ(wrap("it took 60 ms, twice", 12, ""), "it took\n60 ms, twice\n");
}

TEST(TheGlossary, FitsOnOneScreen) {
    const std::string text = glossary_text();
    EXPECT_LT(std::ranges::count(text, '\n'), 24);
    for (const std::string_view line : split(text, '\n'))
        EXPECT_LE(display_width(line), 80U) << line;
}

TEST(Screen, LeavesOutTheMiddleOfANameThatIsTooLong) {
    EXPECT_EQ(fit("shop/checkout-7d9f/app", 12), "shop/…9f/app");
    EXPECT_EQ(fit("é", 3), "é  ");
    EXPECT_EQ(fit("abc", 0), "");
    EXPECT_EQ(fit("日本語の名前", 8), "日…名前 ");
    EXPECT_EQ(in_ascii("5 µs ×2 █ é 日"), "5 us x2 # ? ??");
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
    EXPECT_THAT(error_text([] { Output("/no/such/folder"); }), HasSubstr("No such file"));
    Output full("/dev/full");
    full.write("x");
    EXPECT_THAT(error_text([&] { full.flush(); }, ExitStatus::failed), HasSubstr("No space left"));
}

} // namespace
} // namespace ts
