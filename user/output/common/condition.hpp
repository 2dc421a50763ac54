// A test on one figure of a summary, such as `stalls.p99>20ms`. Figures have their JSON names.
#pragma once

#include "output/json/summary.hpp"

namespace ts {

class Condition {
public:
    // Throws a usage Error. What is `modelled` also has latency and delay.
    explicit Condition(std::string_view text, bool modelled = false);

    [[nodiscard]] const std::string& text() const { return text_; }
    // Else it is about the summary as a whole.
    [[nodiscard]] bool is_about_groups() const { return about_groups_; }

    [[nodiscard]] bool asks_for_more() const { return when_greater_ && !when_less_; }

    // Nothing if the figure is unknown.
    [[nodiscard]] std::optional<bool> holds(const std::vector<FieldValue>& figures) const;
    // `stalls.p99 is 83 ms`
    [[nodiscard]] std::string state_of(const std::vector<FieldValue>& figures) const;

private:
    [[nodiscard]] decltype(FieldValue::value)
    value_in(const std::vector<FieldValue>& figures) const;

    std::string text_;
    std::string typed_name_;
    std::string name_;
    bool about_groups_ = true;
    // Which outcomes of comparing the figure with the bound make it hold.
    bool when_less_ = false;
    bool when_equal_ = false;
    bool when_greater_ = false;
    decltype(FieldValue::value) bound_;
};

// Why `summary` fails a gate of these conditions: none of the reasons, if it passes.
std::vector<std::string> gate_failures(const Summary& summary,
                                       const std::vector<Condition>& conditions);

} // namespace ts
