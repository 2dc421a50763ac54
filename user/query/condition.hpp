#pragma once

#include "query/summary_fields.hpp"

namespace ts {

// A Condition compares one field of a group or a summary with a value, as in `stalls.p99>20ms`.
// --fail-if and --goal take conditions.
class Condition {
public:
    // Throws a usage Error if the text is wrong. Only a simulated result has a delay.
    explicit Condition(std::string_view text, bool simulated = false);

    [[nodiscard]] const std::string& text() const { return text_; }
    // Returns the field's name without its unit, as in `stalls.p99`.
    [[nodiscard]] std::string_view field_name() const;
    [[nodiscard]] Unit unit() const { return unit_; }
    // Returns false if the field belongs to the summary as a whole.
    [[nodiscard]] bool is_about_groups() const { return group_field_ != nullptr; }
    // Returns whether the field exists only if requests were timed.
    [[nodiscard]] bool needs_requests() const { return needs_requests_; }
    [[nodiscard]] bool is_lower_bound() const { return when_greater_ && !when_less_; }

    // These return the field's value. The second needs a condition that is not about groups.
    [[nodiscard]] FieldValue read(const GroupSummary& group, const Summary& summary) const;
    [[nodiscard]] FieldValue read(const Summary& summary) const;

    // Returns whether the value meets the condition, or nothing if the value is unknown.
    [[nodiscard]] std::optional<bool> holds(const FieldValue& value) const;

private:
    void parse_operator(std::string_view sign);
    void find_field(const std::string& typed_name, bool simulated);

    std::string text_;
    const Field<GroupResult>* group_field_ = nullptr;
    const Field<Summary>* summary_field_ = nullptr;
    std::string_view name_;
    Unit unit_ = Unit::count;
    bool needs_requests_ = false;
    // These say which results of comparing the value with the bound meet the condition.
    bool when_less_ = false;
    bool when_equal_ = false;
    bool when_greater_ = false;
    std::variant<double, std::string> bound_;
};

} // namespace ts
