#include "output/common/condition.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/common/advice_wording.hpp"
#include "output/common/labels.hpp"

#include <algorithm>
#include <cmath>

namespace ts {
namespace {

constexpr const char* example = "Write it like 'stalls.p99>20ms' or 'stalled_share>5%', in quotes, "
                                "since a shell takes > for itself.";

// In nanoseconds, or 0 if it is not a duration.
double unit_of(std::string_view name) {
    return name.ends_with("_ns") ? 1 : name.ends_with("_us") ? 1000 : 0;
}

std::string_view without_unit(std::string_view name) {
    return unit_of(name) > 0 ? name.substr(0, name.size() - 3) : name;
}

const FieldValue* find_figure(const std::vector<FieldValue>& figures, std::string_view typed) {
    const auto found = std::ranges::find_if(figures, [&](const FieldValue& figure) {
        return figure.name == typed || without_unit(figure.name) == typed;
    });
    return found == figures.end() ? nullptr : &*found;
}

[[noreturn]] void refuse_name(std::string_view typed, const std::vector<FieldValue>& figures) {
    std::vector<std::string> names;
    for (const FieldValue& figure : figures) {
        if (!std::holds_alternative<std::string>(figure.value))
            names.emplace_back(without_unit(figure.name));
    }
    throw Error(ExitStatus::usage, format("a summary has no figure {}", quote(typed)),
                format("A group has {}.", join(names, ", ")));
}

// A misspelt one would never be met, and so pass every gate.
void require_verdict(std::string_view typed) {
    std::vector<std::string> names;
    for (int verdict = 0; verdict <= static_cast<int>(Verdict::bursty); ++verdict)
        names.emplace_back(name_of(static_cast<Verdict>(verdict)));
    if (std::ranges::count(names, typed) == 0)
        throw Error(ExitStatus::usage,
                    format("{} is not one of {}", quote(typed), join(names, ", ")));
}

double parse_number(std::string_view text) {
    double number = 0;
    const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
    if (result.ec != std::errc{} || result.ptr != text.data() + text.size() ||
        !std::isfinite(number))
        throw Error(ExitStatus::usage, format("{} is not a number", quote(text)), example);
    return number;
}

double parse_bound(std::string_view text, std::string_view name, bool unit_was_typed) {
    if (name.starts_with("millicores."))
        return text.ends_with('m') ? static_cast<double>(parse_millicores(text))
                                   : parse_number(text);
    if (const double unit = unit_of(name); unit > 0) {
        if (text.ends_with('m'))
            throw Error(ExitStatus::usage,
                        format("{} is ambiguous: {} is a time, in which m means minutes",
                               quote(text), without_unit(name)),
                        format("Write {}in for those. For an amount of CPU, use millicores.p99 or "
                               "millicores.max.",
                               text));
        if (unit_was_typed && text.find_first_not_of("0123456789.e") == std::string_view::npos)
            return parse_number(text);
        return static_cast<double>(parse_duration(text).count()) / unit;
    }
    if (!name.ends_with("_share"))
        return parse_number(text);
    if (text.ends_with('%'))
        return parse_number(trim(text.substr(0, text.size() - 1))) / 100;
    const double share = parse_number(text);
    if (share > 1)
        throw Error(ExitStatus::usage, format("{} is a share, and never above 1", name),
                    format("Write {}% or {:g}.", text, share / 100));
    return share;
}

} // namespace

Condition::Condition(std::string_view text, bool modelled) : text_(trim(text)) {
    const std::size_t start = text.find_first_of("<>=!");
    const std::size_t end = text.find_first_not_of("<>=!", start);
    if (end == std::string_view::npos)
        throw Error(ExitStatus::usage, format("{} is not a comparison", quote(text)), example);
    const std::string_view sign = text.substr(start, end - start);
    const auto signs = split("< <= > >= = == !=", ' ');
    if (std::ranges::count(signs, sign) == 0)
        throw Error(ExitStatus::usage,
                    format("{} is not one of <, <=, >, >=, == and !=", quote(sign)));
    when_less_ = sign[0] == '<' || sign[0] == '!';
    when_greater_ = sign[0] == '>' || sign[0] == '!';
    when_equal_ = sign.ends_with('=') && sign[0] != '!';

    typed_name_ = lower_case(trim(text.substr(0, start)));
    if (typed_name_ == "verdict")
        typed_name_ = "verdict.kind";
    GroupSummary any;
    if (modelled)
        any.latency_stats.emplace();
    const std::vector<FieldValue> of_group = figures_of(any, Summary());
    const std::vector<FieldValue> of_summary = figures_of(Summary());
    const FieldValue* figure = find_figure(of_group, typed_name_);
    about_groups_ = figure != nullptr;
    if (!about_groups_)
        figure = find_figure(of_summary, typed_name_);
    if (figure == nullptr)
        refuse_name(typed_name_, of_group);
    name_ = figure->name;

    const std::string_view bound = trim(text.substr(end));
    if (!std::holds_alternative<std::string>(figure->value))
        bound_ = parse_bound(bound, name_, typed_name_ == name_);
    else if (when_less_ != when_greater_)
        throw Error(ExitStatus::usage, format("{} is text, and takes only == and !=", name_));
    else
        bound_ = std::string(bound);
    if (name_ == "verdict.kind")
        require_verdict(bound);
}

decltype(FieldValue::value) Condition::value_in(const std::vector<FieldValue>& figures) const {
    const FieldValue* figure = find_figure(figures, name_);
    return figure != nullptr ? figure->value : std::monostate();
}

std::optional<bool> Condition::holds(const std::vector<FieldValue>& figures) const {
    const auto value = value_in(figures);
    if (value.index() != bound_.index() ||
        (name_ == "verdict.kind" && std::get<std::string>(value) == "unknown"))
        return std::nullopt;
    return value < bound_ ? when_less_ : value == bound_ ? when_equal_ : when_greater_;
}

std::string Condition::state_of(const std::vector<FieldValue>& figures) const {
    const auto value = value_in(figures);
    std::string shown = "unknown";
    if (const auto* text = std::get_if<std::string>(&value))
        shown = printable(*text);
    else if (const auto* number = std::get_if<double>(&value))
        shown = unit_of(name_) > 0
                    ? format_duration(Duration(std::llround(*number * unit_of(name_))))
                : name_.ends_with("_share") ? format_percent(*number)
                                            : format("{}", *number);
    return format("{} is {}", without_unit(name_), shown);
}

std::vector<std::string> gate_failures(const Summary& summary,
                                       const std::vector<Condition>& conditions) {
    std::vector<std::string> failures;
    if (conditions.empty())
        return failures;
    const auto judge = [&](bool about_groups, const std::vector<FieldValue>& figures,
                           const std::string& where) {
        for (const Condition& condition : conditions) {
            if (condition.is_about_groups() == about_groups &&
                condition.holds(figures).value_or(true))
                failures.push_back(format("{}: {}{}", printable(condition.text()),
                                          condition.state_of(figures), where));
        }
    };
    judge(false, figures_of(summary), "");
    for (const GroupSummary& group : summary.groups)
        judge(true, figures_of(group, summary), " in " + printable(group.info.identity.name));
    if (summary.groups.empty())
        failures.emplace_back("there was no group to check");
    if (!summary.complete())
        failures.push_back("the figures are incomplete: " + format_missing_data(summary));
    return failures;
}

} // namespace ts
