#include "query/condition.hpp"

#include "analysis/requests/tail.hpp"
#include "analysis/summary/verdict.hpp"
#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

#include <algorithm>
#include <cmath>

namespace ts {
namespace {

constexpr std::string_view verdict_field = "verdict.kind";
constexpr std::string_view tail_cause_field = "tail.cause";
constexpr const char* example = "Write it like 'stalls.p99>20ms' or 'stalled_share>5%'. Keep it in "
                                "quotes, or the shell treats > as a redirection.";

std::string_view without_unit(std::string_view name) {
    return name.ends_with("_ns") || name.ends_with("_us") ? name.substr(0, name.size() - 3) : name;
}

// Returns the fields that a condition can test, out of those that `sample` has.
template <typename Result> std::vector<const Field<Result>*> testable_fields(const Result& sample) {
    std::vector<const Field<Result>*> fields;
    for (const Field<Result>& field : fields_of<Result>()) {
        if (!field.is_derived && field.unit != Unit::flag &&
            !std::holds_alternative<Absent>(field.read(sample)))
            fields.push_back(&field);
    }
    return fields;
}

template <typename Result>
const Field<Result>* find_by_name(const std::vector<const Field<Result>*>& fields,
                                  std::string_view typed) {
    const auto found = std::ranges::find_if(fields, [&](const Field<Result>* field) {
        return field->name == typed || without_unit(field->name) == typed;
    });
    return found == fields.end() ? nullptr : *found;
}

// A misspelt verdict is refused. It would never match, so the gate would always pass.
std::string parse_verdict(std::string_view typed) {
    std::vector<std::string> names;
    for (const Verdict verdict : all_verdicts()) {
        const VerdictInfo info = verdict_info(verdict);
        if (typed == info.name || typed == info.label)
            return std::string(info.name);
        names.emplace_back(info.name);
    }
    throw Error(ExitStatus::usage, format("{} is not one of {}", quote(typed), join(names, ", ")));
}

std::string parse_tail_cause(std::string_view typed) {
    std::vector<std::string> names;
    for (const TailCause cause : all_tail_causes())
        names.emplace_back(name_of(cause));
    if (std::ranges::count(names, typed) == 0)
        throw Error(ExitStatus::usage,
                    format("{} is not one of {}", quote(typed), join(names, ", ")));
    return std::string(typed);
}

bool means_unknown(std::string_view field, std::string_view text) {
    if (field == tail_cause_field)
        return text == name_of(TailCause::unclear) || text == name_of(TailCause::hidden);
    return field == verdict_field && text == verdict_info(Verdict::unknown).name;
}

double parse_number(std::string_view text) {
    double number = 0;
    const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
    if (result.ec != std::errc{} || result.ptr != text.data() + text.size() ||
        !std::isfinite(number))
        throw Error(ExitStatus::usage, format("{} is not a number", quote(text)), example);
    return number;
}

double parse_time(std::string_view text, std::string_view name, Unit unit, bool name_has_unit) {
    if (text.ends_with('m'))
        throw Error(ExitStatus::usage,
                    format("{} is ambiguous: {} is a time, so m would mean minutes", quote(text),
                           without_unit(name)),
                    format("For minutes, write {}in. For an amount of CPU, test millicores.p99 or "
                           "millicores.max instead.",
                           text));
    if (name_has_unit && text.find_first_not_of("0123456789.e") == std::string_view::npos)
        return parse_number(text);
    return static_cast<double>(parse_duration(text).count()) /
           (unit == Unit::microseconds ? 1000 : 1);
}

double parse_share(std::string_view text, std::string_view name) {
    if (text.ends_with('%'))
        return parse_number(trim(text.substr(0, text.size() - 1))) / 100;
    const double share = parse_number(text);
    if (share > 1)
        throw Error(ExitStatus::usage, format("{} is a share, so it is never above 1", name),
                    format("Write {}% or {:g}.", text, share / 100));
    return share;
}

std::variant<double, std::string> parse_bound(std::string_view text, std::string_view name,
                                              Unit unit, bool name_has_unit) {
    switch (unit) {
    case Unit::text:
        if (name == tail_cause_field)
            return parse_tail_cause(text);
        return name == verdict_field ? parse_verdict(text) : std::string(text);
    case Unit::share:
        return parse_share(text, name);
    case Unit::millicores:
        return text.ends_with('m') ? static_cast<double>(parse_millicores(text))
                                   : parse_number(text);
    case Unit::nanoseconds:
    case Unit::microseconds:
        return parse_time(text, name, unit, name_has_unit);
    case Unit::flag:
    case Unit::count:
        break;
    }
    return parse_number(text);
}

} // namespace

Condition::Condition(std::string_view text, bool simulated) : text_(trim(text)) {
    const std::size_t start = text.find_first_of("<>=!");
    const std::size_t end = text.find_first_not_of("<>=!", start);
    if (end == std::string_view::npos)
        throw Error(ExitStatus::usage, format("{} is not a comparison", quote(text)), example);
    parse_operator(text.substr(start, end - start));

    const std::string typed_name = lower_case(trim(text.substr(0, start)));
    find_field(typed_name == "verdict" ? std::string(verdict_field) : typed_name, simulated);
    if (unit_ == Unit::text && when_less_ != when_greater_)
        throw Error(ExitStatus::usage,
                    format("{} is text, so it can be compared only with == and !=", name_));
    bound_ = parse_bound(trim(text.substr(end)), name_, unit_, typed_name == name_);
}

void Condition::parse_operator(std::string_view sign) {
    if (std::ranges::count(split("< <= > >= = == !=", ' '), sign) == 0)
        throw Error(ExitStatus::usage,
                    format("{} is not one of <, <=, >, >=, == and !=", quote(sign)));
    when_less_ = sign[0] == '<' || sign[0] == '!';
    when_greater_ = sign[0] == '>' || sign[0] == '!';
    when_equal_ = sign.ends_with('=') && sign[0] != '!';
}

void Condition::find_field(const std::string& typed_name, bool simulated) {
    const Summary summary;
    GroupSummary group{{}, {}, false,
                       {}, {}, simulated ? std::optional(LatencyStats()) : std::nullopt};
    if (!simulated)
        group.stats.requests.source = RequestSource::sockets;
    const auto group_fields = testable_fields(GroupResult{group, summary});
    group_field_ = find_by_name(group_fields, typed_name);
    summary_field_ = find_by_name(testable_fields(summary), typed_name);
    if (group_field_ != nullptr) {
        name_ = group_field_->name;
        unit_ = group_field_->unit;
        needs_requests_ = !simulated && std::holds_alternative<Absent>(
                                            group_field_->read({GroupSummary(), summary}));
    } else if (summary_field_ != nullptr) {
        name_ = summary_field_->name;
        unit_ = summary_field_->unit;
    } else {
        std::vector<std::string> names;
        for (const Field<GroupResult>* field : group_fields) {
            if (field->unit != Unit::text)
                names.emplace_back(without_unit(field->name));
        }
        throw Error(ExitStatus::usage, format("there is no field {} to test", quote(typed_name)),
                    format("The numeric fields of a group are {}.", join(names, ", ")));
    }
}

std::string_view Condition::field_name() const {
    return without_unit(name_);
}

FieldValue Condition::read(const GroupSummary& group, const Summary& summary) const {
    return is_about_groups() ? group_field_->read({group, summary}) : read(summary);
}

FieldValue Condition::read(const Summary& summary) const {
    return summary_field_->read(summary);
}

std::optional<bool> Condition::holds(const FieldValue& value) const {
    decltype(bound_) known;
    if (const std::optional<double> number = number_in(value))
        known = *number;
    else if (const auto* text = std::get_if<std::string_view>(&value);
             text != nullptr && !means_unknown(name_, *text))
        known = valid_utf8(*text);
    else
        return std::nullopt;
    return known < bound_ ? when_less_ : known == bound_ ? when_equal_ : when_greater_;
}

} // namespace ts
