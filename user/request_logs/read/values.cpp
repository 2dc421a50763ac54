#include "request_logs/read/values.hpp"

#include <algorithm>
#include <array>

namespace ts::request_logs {
namespace {

using namespace std::chrono_literals;

constexpr WallTime earliest_time{1'000'000'000s};
constexpr WallTime latest_time{std::chrono::sys_days(std::chrono::year(2200) / 1 / 1)};

constexpr auto powers_of_ten = [] {
    std::array<std::uint64_t, 20> powers{1};
    for (std::size_t power = 1; power < powers.size(); ++power)
        powers[power] = 10 * powers[power - 1];
    return powers;
}();

// Each take function removes what it has parsed from the front of `text`.

bool take(std::string_view& text, std::string_view word) {
    if (!text.starts_with(word))
        return false;
    text.remove_prefix(word.size());
    return true;
}

bool take_one_of(std::string_view& text, std::string_view letters) {
    if (text.empty() || std::ranges::count(letters, text.front()) == 0)
        return false;
    text.remove_prefix(1);
    return true;
}

// Returns -1 if there are too few digits.
int take_number(std::string_view& text, std::size_t min_digits, std::size_t max_digits) {
    int number = 0;
    std::size_t length = 0;
    for (; length < std::min(max_digits, text.size()) && is_digit(text[length]); ++length)
        number = number * 10 + (text[length] - '0');
    text.remove_prefix(length);
    return length >= min_digits ? number : -1;
}

// Spreadsheets group digits with the other mark, an apostrophe, or one of three kinds of space.
bool take_group_separator(std::string_view& text, char decimal_mark) {
    std::string_view rest = text;
    if (!take_one_of(rest, decimal_mark == '.' ? ",' " : ".' ") && !take(rest, "\u00a0") &&
        !take(rest, "\u202f") && !take(rest, "\u2019"))
        return false;
    if (std::string_view group = rest;
        take_number(group, 3, 3) < 0 || take_number(group, 1, 1) >= 0)
        return false;
    text = rest;
    return true;
}

// A Decimal is `digits` times ten to the power of `exponent`.
struct Decimal {
    std::uint64_t digits = 0;
    int exponent = 0;

    // Returns how many digits there were. Those after the first 19 are worth less than 1 ns.
    std::size_t take_digits(std::string_view& text, bool are_decimals) {
        std::size_t length = 0;
        for (; length < text.size() && is_digit(text[length]); ++length) {
            const bool fits = digits < 1'000'000'000'000'000'000U;
            if (fits)
                digits = digits * 10 + static_cast<unsigned>(text[length] - '0');
            exponent += (fits ? 0 : 1) - (are_decimals ? 1 : 0);
        }
        text.remove_prefix(length);
        return length;
    }

    [[nodiscard]] std::optional<Duration> in(Duration unit) const {
        const int power = exponent + (unit == 1s ? 9 : unit == 1ms ? 6 : unit == 1us ? 3 : 0);
        const auto size = static_cast<std::size_t>(std::abs(power));
        if (size >= powers_of_ten.size())
            return power < 0 || digits == 0 ? std::optional(Duration()) : std::nullopt;
        std::uint64_t value = 0;
        if (power < 0)
            value = digits / powers_of_ten[size];
        else if (__builtin_mul_overflow(digits, powers_of_ten[size], &value))
            return std::nullopt;
        return value <= INT64_MAX ? std::optional(Duration(value)) : std::nullopt;
    }
};

std::optional<Decimal> parse_decimal(std::string_view text, char decimal_mark) {
    constexpr std::size_t max_length = 64;
    if (text.size() > max_length)
        return std::nullopt;
    take(text, "+");
    Decimal number;
    std::size_t length = number.take_digits(text, false);
    if (length >= 1 && length <= 3 && number.digits != 0) {
        while (!text.empty() && text.front() != decimal_mark &&
               take_group_separator(text, decimal_mark))
            number.take_digits(text, false);
    }
    if (take(text, {&decimal_mark, 1}))
        length += number.take_digits(text, true);
    if (take_one_of(text, "eE")) {
        const bool negative = !take(text, "+") && take(text, "-");
        const int power = take_number(text, 1, 3);
        if (power < 0)
            return std::nullopt;
        number.exponent += negative ? -power : power;
    }
    return length > 0 && text.empty() ? std::optional(number) : std::nullopt;
}

std::optional<Duration> take_zone(std::string_view& text) {
    take(text, " ");
    const bool is_utc = take_one_of(text, "Zz") || take(text, "UTC") || take(text, "GMT");
    const bool behind = take(text, "-");
    if (!behind && !take(text, "+"))
        return is_utc ? std::optional(Duration()) : std::nullopt;
    const int hours = take_number(text, 2, 2);
    const int minutes = take(text, ":") || text.size() == 2 ? take_number(text, 2, 2) : 0;
    if (hours < 0 || hours > 14 || minutes < 0 || minutes > 59)
        return std::nullopt;
    return (1h * hours + 1min * minutes) * (behind ? -1 : 1);
}

} // namespace

std::optional<Duration> parse_amount(std::string_view text, Duration unit, char decimal_mark) {
    const auto number = parse_decimal(text, decimal_mark);
    return number ? number->in(unit) : std::nullopt;
}

std::optional<char> decimal_mark_shown_by(std::string_view number) {
    const bool point = parse_decimal(number, '.').has_value();
    if (point == parse_decimal(number, ',').has_value())
        return std::nullopt;
    return point ? '.' : ',';
}

std::optional<LoggedTime> parse_date_and_time(std::string_view text) {
    const int year = take_number(text, 4, 4);
    const int month = take_one_of(text, "-/") ? take_number(text, 1, 2) : -1;
    if (year < 2001 || year >= 2200 || month < 0)
        return std::nullopt;
    const int day = take_one_of(text, "-/") ? take_number(text, 1, 2) : -1;
    const int hour = take_one_of(text, "Tt ") ? take_number(text, 1, 2) : -1;
    const int minute = take(text, ":") ? take_number(text, 2, 2) : -1;
    const int second = take(text, ":") ? take_number(text, 2, 2) : 0;
    if (std::min({day, hour, minute, second}) < 0 || hour > 23 || minute > 59 || second > 60)
        return std::nullopt;
    const auto date = std::chrono::year(year) / month / day;
    if (!date.ok())
        return std::nullopt;
    WallTime time = std::chrono::sys_days(date) + 1h * hour + 1min * minute + 1s * second;
    if (take_one_of(text, ".,")) {
        Decimal fraction;
        fraction.take_digits(text, true);
        time += fraction.in(1s).value_or(0s);
    }
    if (text.empty())
        return LoggedTime{time, false};
    const auto zone = take_zone(text);
    return zone && text.empty() ? std::optional(LoggedTime{time - *zone}) : std::nullopt;
}

std::optional<LoggedTime> parse_time(std::string_view text, std::optional<Duration> unit,
                                     char decimal_mark) {
    const auto number = parse_decimal(text, decimal_mark);
    if (!number)
        return parse_date_and_time(text);
    for (Duration tried = unit.value_or(1s); tried >= unit.value_or(1ns); tried /= 1000) {
        const auto since_1970 = number->in(tried);
        if (since_1970 && WallTime(*since_1970) >= earliest_time &&
            WallTime(*since_1970) < latest_time)
            return LoggedTime{WallTime(*since_1970)};
    }
    return std::nullopt;
}

} // namespace ts::request_logs
