#include "base/units.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace ts {
namespace {

struct Unit {
    std::string_view spellings;
    double size;
};

constexpr Unit time_units[] = {
    {"ns nsec", 1},
    {"us µs μs usec", 1e3},
    {"ms msec", 1e6},
    {"s sec secs second seconds", 1e9},
    {"m min mins minute minutes", 60e9},
    {"h hr hour hours", 3600e9},
    {"d day days", 86400e9},
    {"w week weeks", 7 * 86400e9},
};
constexpr Unit cpu_units[] = {{"m", 1}, {"%", 10}, {"cpu cpus core cores", 1000}};
constexpr Unit byte_units[] = {
    {"b", 1}, {"k kb ki kib", 0x1p10}, {"m mb mi mib", 0x1p20}, {"g gb gi gib", 0x1p30}};

// In nanoseconds this is three decades, and adding it to a clock's value cannot overflow.
constexpr double max_value = 1e18;

struct Quantity {
    std::string_view digits;
    std::string_view unit;
    double number = 0;
};

// Removes one number and its unit from the front of the text, and returns them.
std::optional<Quantity> take_quantity(std::string_view& text) {
    constexpr std::string_view numeric = "0123456789.";
    Quantity quantity;
    quantity.digits = text.substr(0, text.find_first_not_of(numeric));
    const char* end = quantity.digits.data() + quantity.digits.size();
    const auto result = std::from_chars(quantity.digits.data(), end, quantity.number);
    if (result.ec != std::errc{} || result.ptr != end)
        return std::nullopt;
    text.remove_prefix(quantity.digits.size());
    const std::string_view rest = text.substr(0, text.find_first_of(numeric));
    quantity.unit = trim(rest);
    text.remove_prefix(rest.size());
    return quantity;
}

std::optional<Quantity> only_quantity(std::string_view text) {
    text = trim(text);
    const auto quantity = take_quantity(text);
    return text.empty() ? quantity : std::nullopt;
}

std::optional<double> size_of(std::string_view unit, std::span<const Unit> units) {
    const std::string lower = lower_case(unit);
    for (const Unit& candidate : units) {
        const auto spellings = split(candidate.spellings, ' ');
        if (std::find(spellings.begin(), spellings.end(), lower) != spellings.end())
            return candidate.size;
    }
    return std::nullopt;
}

[[noreturn]] void reject(std::string_view text, std::string_view problem, std::string hint) {
    throw Error(ExitStatus::usage, format("{} {}", quote(text), problem), std::move(hint));
}

std::int64_t to_whole(std::string_view text, double value) {
    if (value > max_value)
        reject(text, "is too large", {});
    return std::llround(value);
}

std::string three_digits(double value) {
    std::string text = format("{:.{}f}", value, value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2);
    if (text.find('.') != std::string::npos) {
        text.erase(text.find_last_not_of('0') + 1);
        if (text.back() == '.')
            text.pop_back();
    }
    return text;
}

} // namespace

Duration parse_duration(std::string_view text) {
    if (const auto bare = only_quantity(text); bare && bare->unit.empty()) {
        if (bare->number == 0)
            return {};
        reject(text, "has no unit", format("Write {0}ms, {0}us or {0}s.", bare->digits));
    }
    double total = 0;
    std::string_view rest = trim(text);
    do {
        const auto quantity = take_quantity(rest);
        const auto size = quantity ? size_of(quantity->unit, time_units) : std::nullopt;
        if (!size)
            reject(text, "is not a duration", "Write it like 100ms, 1.5s, 5m or 100000us.");
        total += quantity->number * *size;
    } while (!rest.empty());
    return Duration(to_whole(text, total));
}

Duration parse_seconds(std::string_view text) {
    const auto bare = only_quantity(text);
    if (bare && bare->unit.empty())
        return Duration(to_whole(text, bare->number * 1e9));
    return parse_duration(text);
}

std::int64_t parse_millicores(std::string_view text) {
    const std::string example = "Write it like 500m, 0.5 or 2.";
    const auto quantity = only_quantity(text);
    if (!quantity)
        reject(text, "is not an amount of CPU", example);
    if (quantity->unit == "M" || quantity->unit == "Mi")
        reject(text, "is ambiguous: M means mega",
               format("Write {}m for millicores, or {} for CPUs.", quantity->digits,
                      quantity->number / 1000));
    const bool whole = quantity->digits.find('.') == std::string_view::npos;
    if (quantity->unit.empty() && whole && quantity->number >= 100)
        reject(text, "is ambiguous",
               format("Write {0}m for millicores, or {0}.0 for that many CPUs.", quantity->digits));
    const auto size = quantity->unit.empty() ? 1000 : size_of(quantity->unit, cpu_units);
    if (!size)
        reject(text, "is not an amount of CPU", example);
    const double exact = quantity->number * *size;
    const std::int64_t millicores = to_whole(text, exact);
    if (millicores < 1 || std::abs(exact - static_cast<double>(millicores)) > 1e-6)
        reject(text, "must be a whole number of millicores, and at least 1m", example);
    return millicores;
}

double parse_rate(std::string_view text) {
    const std::string typed = lower_case(trim(text));
    double number = 0;
    const char* end = std::from_chars(typed.data(), typed.data() + typed.size(), number).ptr;
    const std::string_view unit = trim(end);
    constexpr std::pair<std::string_view, double> units[] = {
        {"", 1},   {"/s", 1},   {"/sec", 1}, {"rps", 1},   {"qps", 1},
        {"hz", 1}, {"k", 1e-3}, {"/m", 60},  {"/min", 60}, {"/h", 3600}};
    for (const auto& [name, seconds] : units) {
        if (unit == name && number / seconds >= 1e-6 && number / seconds <= 1e9)
            return number / seconds;
    }
    throw Error(ExitStatus::usage, format("{} is not a rate above 0", quote(text)),
                "Write it like 30, 0.5 or 90/min.");
}

std::uint64_t parse_bytes(std::string_view text) {
    const auto quantity = only_quantity(text);
    std::optional<double> size;
    if (quantity)
        size = quantity->unit.empty() ? 1 : size_of(quantity->unit, byte_units);
    if (!size)
        reject(text, "is not a size", "Write it like 64K or 4M.");
    return static_cast<std::uint64_t>(to_whole(text, quantity->number * *size));
}

std::string format_duration(Duration duration) {
    const auto nanoseconds = static_cast<double>(duration.count());
    if (duration.count() == 0)
        return "0 ms";
    if (nanoseconds < 999.5)
        return format("{} ns", duration.count());
    if (nanoseconds < 999.5e3)
        return three_digits(nanoseconds / 1e3) + " µs";
    if (nanoseconds < 999.5e6)
        return three_digits(nanoseconds / 1e6) + " ms";
    if (nanoseconds < 600e9)
        return three_digits(nanoseconds / 1e9) + " s";
    if (nanoseconds < 3 * 3600e9)
        return three_digits(nanoseconds / 60e9) + " min";
    return three_digits(nanoseconds / 3600e9) + " h";
}

std::string format_percent(double share) {
    if (share > 0 && share < 0.001)
        return "<0.1%";
    if (share > 0.999 && share < 1)
        return "99.9%";
    return three_digits(std::round(share * 1000) / 10) + "%";
}

std::string format_millicores(Duration cpu_time, Duration span) {
    return format("{:.0f}m", 1000 * ratio(cpu_time, span));
}

std::string format_limit_size(const Limit& limit) {
    return limit.quota ? format_millicores(*limit.quota, limit.period) : "none";
}

std::string format_limit(const Limit& limit) {
    if (!limit.quota)
        return "none";
    const std::string burst =
        limit.burst.count() > 0 ? ", burst " + format_duration(limit.burst) : "";
    return format("{} ({} per {}{})", format_millicores(*limit.quota, limit.period),
                  format_duration(*limit.quota), format_duration(limit.period), burst);
}

std::string format_count(std::uint64_t count, std::string_view noun) {
    return format("{} {}{}", count, noun, count == 1 ? "" : noun.ends_with('s') ? "es" : "s");
}

std::string format_bytes(std::uint64_t bytes) {
    const auto size = static_cast<double>(bytes);
    if (size < 999.5)
        return format_count(bytes, "byte");
    if (size < 999.5e3)
        return three_digits(size / 1e3) + " kB";
    return size < 999.5e6 ? three_digits(size / 1e6) + " MB" : three_digits(size / 1e9) + " GB";
}

} // namespace ts
