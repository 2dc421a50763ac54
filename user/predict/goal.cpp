#include "predict/goal.hpp"

#include "base/format.hpp"
#include "base/units.hpp"
#include "domain/limit.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t millicore_step = 10;

// Returns round values, as a person would write them, and then `max`. They have two significant
// digits, but those that begin with 1 also have halves, because a step of a tenth is too coarse.
std::vector<std::int64_t> round_values(std::int64_t min, std::int64_t max,
                                       std::int64_t first_step) {
    std::vector<std::int64_t> values;
    for (std::int64_t value = 0, step = first_step; value < max;) {
        if (value >= min)
            values.push_back(value);
        if (value == 100 * step)
            step *= 10;
        value += step > first_step && value < 20 * step ? step / 2 : step;
    }
    values.push_back(std::max(min, max));
    return values;
}

using Test = std::function<bool(std::int64_t)>;

// Returns the index of the first value that passes. A larger value is almost never worse, so this
// is a binary search. The `quick` test is far cheaper, and passes a little earlier, so it goes
// first.
std::size_t find_smallest(const std::vector<std::int64_t>& values, const Test& quick,
                          const Test& passes) {
    const auto search = [&](std::size_t low, std::size_t high, const Test& test) {
        while (low < high) {
            const std::size_t middle = (low + high) / 2;
            if (test(values[middle]))
                high = middle;
            else
                low = middle + 1;
        }
        return high;
    };
    std::size_t low = search(0, values.size(), quick);
    std::size_t high = low;
    for (std::size_t step = 2; high < values.size() && !passes(values[high]); step *= 2) {
        low = high + 1;
        high = std::min(high + step, values.size());
    }
    return search(low, high, passes);
}

// A limit above the node's CPUs is the same as none, and Docker refuses it.
std::vector<std::int64_t> possible_limits(const Predictor& predictor, const Change& base) {
    const Duration period = base.period.value_or(predictor.limit_after({}).period);
    const Duration burst = base.burst.value_or(Duration());
    return round_values(
        static_cast<std::int64_t>(millicores_of(std::max(min_quota, burst), period)),
        std::int64_t{1000} * predictor.node_cpus(), millicore_step);
}

bool top_of_range_meets(const Goal& goal, const Predictor& predictor, const Change& change) {
    return predictor.always(change, [&](const Summary& summary) { return goal.holds_in(summary); });
}

// Returns the result for the smallest of the values at which the whole range meets the goal.
std::optional<GoalResult> search(const Goal& goal, const Predictor& predictor, Parameter parameter,
                                 const std::vector<std::int64_t>& values,
                                 const std::function<Change(std::int64_t)>& change_for) {
    const std::size_t first = find_smallest(
        values,
        [&](std::int64_t value) {
            return goal.holds_in(predictor.predict_likely(change_for(value)).summary);
        },
        [&](std::int64_t value) { return top_of_range_meets(goal, predictor, change_for(value)); });
    // Another phase of the refills can make even a replay with less work miss the goal.
    for (std::size_t index = first, step = 1; index < values.size(); index += step++) {
        if (GoalResult result = judge(goal, predictor, change_for(values[index]), parameter);
            result.is_reached())
            return result;
    }
    return std::nullopt;
}

} // namespace

Goal::Goal(std::vector<Condition> conditions) : conditions_(std::move(conditions)) {
    if (conditions_.empty())
        conditions_.emplace_back(default_goal);
}

std::string Goal::text() const {
    std::vector<std::string> texts;
    texts.reserve(conditions_.size());
    for (const Condition& condition : conditions_)
        texts.push_back(condition.text());
    return join(texts, " and ");
}

bool Goal::is_default() const {
    std::string typed = text();
    std::erase(typed, ' ');
    return typed == default_goal;
}

bool Goal::holds_in(const Summary& summary) const {
    return measured_in(summary.groups.front(), summary).value_or(false);
}

std::optional<bool> Goal::measured_in(const GroupSummary& group, const Summary& summary) const {
    bool is_known = true;
    for (const Condition& condition : conditions_) {
        const std::optional<bool> holds = condition.holds(condition.read(group, summary));
        if (holds == false)
            return false;
        is_known = is_known && holds.has_value();
    }
    return is_known ? std::optional(true) : std::nullopt;
}

bool Goal::allows_stalled_share(double share) const {
    return std::ranges::all_of(conditions_, [&](const Condition& condition) {
        return condition.holds(share).value_or(false);
    });
}

std::int64_t round_limit_up(std::int64_t millicores) {
    const std::int64_t least = std::max(millicores, millicore_step);
    return round_values(least, 2 * least, millicore_step).front();
}

GoalResult judge(const Goal& goal, const Predictor& predictor, const Change& change,
                 Parameter parameter) {
    bool all_meet = true;
    GoalResult result{parameter, GoalOutcome::missed,
                      predictor.predict(change, [&](const Summary& summary) {
                          all_meet = all_meet && goal.holds_in(summary);
                      })};
    if (goal.holds_in(result.prediction.summary))
        result.outcome = !all_meet                     ? GoalOutcome::possible
                         : predictor.replay_is_close() ? GoalOutcome::met
                                                       : GoalOutcome::unchecked;
    return result;
}

GoalResult smallest_limit(const Goal& goal, const Predictor& predictor, Change base,
                          std::int64_t min) {
    base.raises_pod = true;
    std::vector<std::int64_t> limits = possible_limits(predictor, base);
    std::erase_if(limits, [&](std::int64_t millicores) { return millicores < min; });
    const auto with_limit = [&](std::optional<std::int64_t> millicores) {
        base.millicores.emplace(millicores);
        return base;
    };
    std::optional<GoalResult> found = search(goal, predictor, Parameter::limit, limits, with_limit);
    return found ? std::move(*found) : judge(goal, predictor, with_limit({}), Parameter::limit);
}

GoalResult smallest_burst(const Goal& goal, const Predictor& predictor, Change base) {
    const std::int64_t most = predictor.limit_after(base).quota.value_or(Duration()) / 1us;
    const auto with_burst = [&](std::int64_t microseconds) {
        base.burst = microseconds * 1us;
        return base;
    };
    GoalResult largest = judge(goal, predictor, with_burst(most), Parameter::burst);
    if (!largest.is_reached())
        return largest;
    return search(goal, predictor, Parameter::burst, round_values(0, most, 1000), with_burst)
        .value_or(largest);
}

Duration slowness_of(const Prediction& prediction) {
    const bool is_fixed = has_fixed_work(prediction.phase);
    return is_fixed ? prediction.time_to_finish.value_or(Duration::max())
                    : prediction.latency_p99();
}

// Fewer threads stall less but queue more, so each count is tried. Among those that meet the goal,
// or else among all, the quickest is chosen.
GoalResult best_threads(const Goal& goal, const Predictor& predictor, Change base,
                        std::uint32_t most) {
    Change best = base;
    std::optional<std::pair<bool, Duration>> best_rank;
    for (std::uint32_t threads = std::max(most, 1U); threads > 0;
         threads -= std::max(1U, threads / 3)) {
        base.threads = threads;
        const Prediction likely = predictor.predict_likely(base);
        const bool meets =
            goal.holds_in(likely.summary) && top_of_range_meets(goal, predictor, base);
        if (const std::pair rank(!meets, slowness_of(likely)); !best_rank || rank < *best_rank) {
            best_rank = rank;
            best = base;
        }
    }
    return judge(goal, predictor, best, Parameter::threads);
}

} // namespace ts
