// Parses the numbers, times and names of fields in logs. No value passes through a double, which
// cannot hold a Unix time in nanoseconds. Each parser returns nothing for text that it cannot read.
#pragma once

#include "event.hpp"

namespace ts::request_logs {

inline bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

// Parses a number of units that is not negative, such as `12`, `0.125` or `1.25e-3`. The unit is
// 1 s, 1 ms, 1 us or 1 ns. The digits can be in groups of three, as in `1,234.5` or `1 234`.
std::optional<Duration> parse_amount(std::string_view text, Duration unit, char decimal_mark = '.');

// Returns '.' or ',' if only that one can be the number's decimal mark. `1,234` shows neither.
std::optional<char> decimal_mark_shown_by(std::string_view number);

struct LoggedTime {
    WallTime time;
    bool has_zone = true; // A date and time with no zone is read as UTC.
};

// Parses RFC 3339, and also `2026/03/01 12:04:10,250 +0100`.
std::optional<LoggedTime> parse_date_and_time(std::string_view text);

// Parses a date and time, or a Unix time. If no unit is given, the size of the number shows it.
// Only times from 2001 to 2199 are accepted, which rules out a time since the start of a test.
std::optional<LoggedTime> parse_time(std::string_view text, std::optional<Duration> unit = {},
                                     char decimal_mark = '.');

// Returns whether `text` is this name, in any letter case and with any punctuation. `name` must
// have only lower-case letters and digits. "starttime" matches `start_time` and `startTime`.
inline bool is_name(std::string_view text, std::string_view name) {
    if (text.size() < name.size())
        return false;
    std::size_t matched = 0;
    for (const char letter : text) {
        const auto lower = static_cast<char>(letter >= 'A' && letter <= 'Z' ? letter + 32 : letter);
        if (matched < name.size() && lower == name[matched])
            ++matched;
        else if ((lower >= 'a' && lower <= 'z') || is_digit(lower))
            return false;
    }
    return matched == name.size();
}

} // namespace ts::request_logs
