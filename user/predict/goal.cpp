#include "predict/goal.hpp"

#include "base/format.hpp"
#include "base/units.hpp"
#include "domain/limit.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

using Goal = std::function<bool(const Prediction&)>;
using Attempt = std::function<Prediction(std::int64_t)>;

// This is a binary search, because a larger value is almost never worse. The value that it returns
// has been simulated.
GoalResult find_smallest(Parameter parameter, const std::vector<std::int64_t>& values,
                         const Goal& goal, const Attempt& attempt) {
    GoalResult result{parameter, false, attempt(values.back())};
    result.met = goal(result.prediction);
    for (std::size_t low = 0, high = values.size() - 1; result.met && low < high;) {
        const std::size_t middle = (low + high) / 2;
        if (Prediction prediction = attempt(values[middle]); goal(prediction)) {
            result.prediction = std::move(prediction);
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return result;
}

// Returns values with two significant digits, as a person would write them.
std::vector<std::int64_t> round_values(std::int64_t min, std::int64_t max, std::int64_t step) {
    std::vector<std::int64_t> values;
    for (std::int64_t value = 0; values.empty() || values.back() < max; value += step) {
        if (value >= min)
            values.push_back(value);
        if (value == 100 * step)
            step *= 10;
    }
    return values;
}

GoalResult smallest_limit(const Goal& goal, const Predictor& predictor, Change change) {
    const Duration period = change.period.value_or(predictor.limit_after({}).period);
    const auto min = static_cast<std::int64_t>(
        millicores_of(std::max(min_quota, change.burst.value_or(Duration())), period));
    return find_smallest(Parameter::limit, round_values(min, predictor.max_millicores(period), 10),
                         goal, [&](std::int64_t millicores) {
                             change.millicores = millicores;
                             return predictor.predict(change);
                         });
}

GoalResult smallest_burst(const Goal& goal, const Predictor& predictor, Change change,
                          Duration quota) {
    std::vector<std::int64_t> values = round_values(0, quota / 1us, 1000);
    values.back() = quota / 1us;
    return find_smallest(Parameter::burst, values, goal, [&](std::int64_t microseconds) {
        change.burst = microseconds * 1us;
        return predictor.predict(change);
    });
}

// Fewer threads stall less but queue more, so each count is tried, and the one with the lowest
// delay is chosen.
GoalResult best_threads(const Goal& goal, const Predictor& predictor, Change change) {
    const auto delay = [](const GoalResult& result) {
        return result.prediction.group().latency_stats.value_or(LatencyStats()).delay.at(99);
    };
    std::optional<GoalResult> best;
    for (std::uint32_t threads = predictor.demand().max_concurrent; threads > 0;
         threads -= std::max(1U, threads / 4)) {
        change.threads = threads;
        GoalResult result{Parameter::threads, false, predictor.predict(change)};
        result.met = goal(result.prediction);
        if (!best || (result.met != best->met ? result.met : delay(result) < delay(*best)))
            best = std::move(result);
    }
    return std::move(best).value_or(GoalResult());
}

std::vector<GoalResult> search_parameters(const Goal& goal, const Predictor& predictor,
                                          const Change& base) {
    std::vector<GoalResult> goal_results;
    if (!base.millicores)
        goal_results.push_back(smallest_limit(goal, predictor, base));
    if (!base.millicores && !predictor.demand().limit().quota)
        return goal_results;
    if (const std::optional<Duration> quota = predictor.limit_after(base).quota;
        quota && !base.burst)
        goal_results.push_back(smallest_burst(goal, predictor, base, *quota));
    if (!base.threads && predictor.demand().max_concurrent > 1)
        goal_results.push_back(best_threads(goal, predictor, base));
    return goal_results;
}

} // namespace

void solve_goals(const std::vector<Condition>& goals, const Predictor& predictor,
                 const Change& base, Forecast& forecast) {
    std::vector<std::string> texts;
    texts.reserve(goals.size());
    for (const Condition& goal : goals)
        texts.push_back(goal.text());
    forecast.goal = join(texts, " and ");
    const auto meets_all = [&](const Prediction& prediction) {
        return std::ranges::all_of(goals, [&](const Condition& goal) {
            return goal.holds(goal.read(prediction.group(), prediction.summary)).value_or(false);
        });
    };
    forecast.goal_results = search_parameters(meets_all, predictor, base);
}

} // namespace ts
