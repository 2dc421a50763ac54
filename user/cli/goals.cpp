#include "cli/goals.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "predict/goal.hpp"

namespace ts {

Option goal_option(std::vector<Condition>& goals, const std::string& help) {
    return {"--goal", "TEST", help, [&](const std::string& text) {
                const Condition& goal = goals.emplace_back(text, true);
                if (goal.asks_for_more() || !goal.is_about_groups())
                    throw Error(
                        ExitStatus::usage,
                        format("{} is not something that more CPU would bring about", quote(text)),
                        "A goal is what should hold, such as 'delay.p99<10ms' or "
                        "'stalls.count==0'.");
            }};
}

void solve_goals(const std::vector<Condition>& goals, const Predictor& predictor,
                 const Change& base, Forecast& forecast) {
    std::vector<std::string> texts;
    texts.reserve(goals.size());
    for (const Condition& goal : goals)
        texts.push_back(goal.text());
    forecast.goal = join(texts, " and ");
    forecast.goal_results = search_parameters(
        [&](const Prediction& prediction) {
            const std::vector<FieldValue> stats =
                figures_of(prediction.group(), prediction.summary);
            return std::ranges::all_of(
                goals, [&](const Condition& goal) { return goal.holds(stats).value_or(false); });
        },
        predictor, base);
}

} // namespace ts
