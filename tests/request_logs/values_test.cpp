#include "request_logs/logs.hpp"
#include "request_logs/read/values.hpp"

#include <random>

namespace ts::request_logs {
namespace {

std::optional<Duration> since_noon(std::string_view text, std::optional<Duration> unit = {}) {
    const auto parsed = parse_time(text, unit);
    return parsed ? std::optional(parsed->time - noon) : std::nullopt;
}

TEST(LogValues, AUnixTimeKeepsEveryNanosecondInAnyUnit) {
    for (const char* text :
         {"1772366400.123456789", "1772366400123.456789", "1772366400123456.789",
          "1772366400123456789", "1.772366400123456789E+12", "1772366400.12345678912345"})
        EXPECT_EQ(since_noon(text), 123'456'789ns) << text;
}

TEST(LogValues, ATimeInTheWrongUnitOrSinceTheStartOfATestIsNotValid) {
    EXPECT_EQ(since_noon("1772366400123", 1s), std::nullopt);
    EXPECT_EQ(since_noon("1772366400", 1ms), std::nullopt);
    EXPECT_EQ(since_noon("12.5"), std::nullopt);
    EXPECT_EQ(since_noon("99999999999999999999999"), std::nullopt);
}

TEST(LogValues, ADateAndTimeIsReadInItsZone) {
    for (const char* text : {"2026-03-01T12:00:00.25Z", "2026-03-01t13:00:00.250+01:00",
                             "2026-03-01 06:30:00,25 -0530", "2026/03/02 01:00:00.250000000+13",
                             "2026-03-01 12:00:00.25 UTC"})
        EXPECT_EQ(since_noon(text), 250ms) << text;
    for (const char* text :
         {"2026-02-30T12:00:00Z", "01/03/2026 12:00:00.25", "2026-03-01",
          "2026-03-01 12:00:00.25 CET", "2026-03-01 12:00:00.25 PM", "2026-03-01T12:00:00.25+1"})
        EXPECT_EQ(since_noon(text), std::nullopt) << text;
}

TEST(LogValues, AnAmountCanHaveGroupsOfThreeDigits) {
    EXPECT_EQ(parse_amount("1,234.5", 1ms), 1'234'500us);
    EXPECT_EQ(parse_amount("1.234,5", 1ms, ','), 1'234'500us);
    EXPECT_EQ(parse_amount("1\u202f234,5", 1ms, ','), 1'234'500us);
    EXPECT_EQ(parse_amount("5e-3", 1s), 5ms);
    for (const char* text : {"", "-1", "1,23", "0,123", "1.2.3", "12ms", "NaN", "1e", "1e99"})
        EXPECT_EQ(parse_amount(text, 1ms), std::nullopt) << text;
}

TEST(SortedRecords, RunsInAFileGiveTheSameOrderAsSortingInMemory) {
    std::mt19937 random(1);
    std::vector<WallTime> ends(1000);
    for (WallTime& end : ends)
        end = noon + 1ms * (random() % 500);
    for (const std::size_t run_length : {1U, 7U, 250U, 1000U, 5000U}) {
        SortedRecords records(run_length);
        for (const WallTime end : ends)
            records.add({end});
        records.finish();
        for (const WallTime after : {noon - 1s, noon + 200ms, noon + 1s}) {
            std::vector<WallTime> expected;
            std::ranges::copy_if(ends, std::back_inserter(expected),
                                 [&](WallTime end) { return end > after; });
            std::ranges::sort(expected);
            std::vector<WallTime> found;
            for (SortedRecords::Cursor cursor(records, after); cursor.current() != nullptr;
                 cursor.advance())
                found.push_back(cursor.current()->end);
            EXPECT_EQ(found, expected) << run_length;
        }
    }
}

} // namespace
} // namespace ts::request_logs
