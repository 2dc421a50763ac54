#include "base/wall_time.hpp"
#include "support.hpp"
#include "trace/time_spec.hpp"

namespace ts {
namespace {

// The Central European rules are written out, so that no time zone files are needed.
class InBerlin : public testing::Test {
protected:
    void SetUp() override { set_zone("CET-1CEST,M3.5.0,M10.5.0/3"); }
    void TearDown() override { set_zone("UTC0"); }

private:
    static void set_zone(const char* rules) {
        setenv("TZ", rules, 1);
        tzset();
    }
};

// These values come from commands such as: date -u -d '2026-03-01 11:04:10' +%s
constexpr WallTime around_noon{1772363050s};
constexpr WallTime clocks_go_back{1792890000s};

TEST_F(InBerlin, ManyFormatsGiveTheSameTime) {
    for (const char* text :
         {"12:04:10", "11:04:10Z", "11:04:10 UTC", "12:04:10 CET", "06:04:10-05:00", "12:04:10 PM",
          "2026-03-01T12:04:10", "2026-03-01T11:04:10Z", "2026-03-01 16:34:10+0530",
          "20260301T110410Z", "2026/3/1 12:04:10", "2026-03-01 12:04:10 +0100 CET",
          "2026-03-01 12:04:10 CET (UTC+01:00)", "1772363050", "@1772363050", "1772363050000",
          "1772363050000000000"})
        EXPECT_EQ(resolve_wall_time(parse_time_spec(text), around_noon - 1h, around_noon + 1h),
                  around_noon)
            << text;
    for (const char* text : {"12:04:10.25", "2026-03-01 12:04:10,250", "1772363050.25"})
        EXPECT_EQ(resolve_wall_time(parse_time_spec(text), around_noon, around_noon),
                  around_noon + 250ms)
            << text;
    EXPECT_EQ(format_date_and_time(around_noon), "2026-03-01 12:04:10 CET (UTC+01:00)");
}

TEST_F(InBerlin, ATimeOfDayIsTheOneInTheTraceEvenPastMidnight) {
    EXPECT_EQ(resolve_wall_time(parse_time_spec("7:04:10"), around_noon, around_noon + 20h),
              around_noon + 19h);
    EXPECT_EQ(resolve_wall_time(parse_time_spec("7:04:10"), around_noon, around_noon + 1h),
              around_noon - 5h);
}

TEST_F(InBerlin, ATimeThatOccursTwiceOrNeverIsRejected) {
    const auto error_for = [](const char* text, WallTime first, WallTime last) {
        return error_text([&] { resolve_wall_time(parse_time_spec(text), first, last); });
    };
    EXPECT_THAT(error_for("02:30", clocks_go_back - 1h, clocks_go_back + 1h),
                HasSubstr("2026-10-25T02:30:00.000000+02:00 or 2026-10-25T02:30:00.000000+01:00"));
    EXPECT_THAT(error_for("13:00", around_noon, around_noon + 30h), HasSubstr("more than once"));
    EXPECT_THAT(error_for("2026-03-29 02:30", around_noon, around_noon),
                HasSubstr("clocks went forward"));
}

TEST(TimeOffset, CountsFromTheStartOrWithAMinusFromTheEnd) {
    EXPECT_EQ(parse_time_spec("1m30s").value, 90s);
    EXPECT_EQ(parse_time_spec("2000030204ns").value, 2000030204ns);
    EXPECT_EQ(parse_time_spec("20260301 us").value, 20260301us);
    EXPECT_EQ(parse_time_spec("+90").kind, TimeSpec::Kind::after_start);
    EXPECT_EQ(parse_time_spec("-30s").kind, TimeSpec::Kind::before_end);
    for (const char* text :
         {"", "24:00", "12:60", "12:4", "01/02/2026 10:00", "2026-02-30", "12:04 PST", "13:00pm"})
        EXPECT_THAT(error_text([&] { parse_time_spec(text); }), HasSubstr("is not a time")) << text;
}

} // namespace
} // namespace ts
