#include "predict/goal.hpp"

#include "base/format.hpp"
#include "base/units.hpp"
#include "domain/limit.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view default_goal = "stalled_share<0.1%";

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

// This is a binary search, because a larger value is almost never worse. It returns a value that
// has passed the test, or nothing if the largest does not pass.
std::optional<std::int64_t> find_smallest(const std::vector<std::int64_t>& values,
                                          const std::function<bool(std::int64_t)>& passes) {
    std::size_t high = values.size();
    for (std::size_t low = 0; low < high;) {
        const std::size_t middle = (low + high) / 2;
        if (passes(values[middle]))
            high = middle;
        else
            low = middle + 1;
    }
    return high < values.size() ? std::optional(values[high]) : std::nullopt;
}

// A limit above the node's CPUs is the same as none, and Docker refuses it.
std::vector<std::int64_t> possible_limits(const Predictor& predictor, const Change& base) {
    const Duration period = base.period.value_or(predictor.limit_after({}).period);
    const Duration burst = base.burst.value_or(Duration());
    return round_values(
        static_cast<std::int64_t>(millicores_of(std::max(min_quota, burst), period)),
        std::int64_t{1000} * predictor.node_cpus(), 10);
}

bool whole_range_meets(const Goal& goal, const Predictor& predictor, const Change& change) {
    return predictor.always(change, [&](const Summary& summary) { return goal.holds_in(summary); });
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

GoalResult judge(const Goal& goal, const Predictor& predictor, const Change& change,
                 Parameter parameter) {
    GoalResult result{parameter, GoalOutcome::missed, predictor.predict(change)};
    if (goal.holds_in(result.prediction.summary))
        result.outcome = !whole_range_meets(goal, predictor, change) ? GoalOutcome::possible
                         : predictor.replay_is_close()               ? GoalOutcome::met
                                                                     : GoalOutcome::unchecked;
    return result;
}

GoalResult smallest_limit(const Goal& goal, const Predictor& predictor, Change base,
                          std::int64_t min) {
    base.raises_pod = true;
    std::vector<std::int64_t> limits = possible_limits(predictor, base);
    std::erase_if(limits, [&](std::int64_t millicores) { return millicores < min; });
    const std::optional<std::int64_t> found = find_smallest(limits, [&](std::int64_t millicores) {
        base.millicores = millicores;
        return whole_range_meets(goal, predictor, base);
    });
    base.millicores.emplace(found);
    return judge(goal, predictor, base, Parameter::limit);
}

GoalResult smallest_burst(const Goal& goal, const Predictor& predictor, Change base) {
    const std::int64_t most = predictor.limit_after(base).quota.value_or(Duration()) / 1us;
    const auto passes = [&](std::int64_t microseconds) {
        base.burst = microseconds * 1us;
        return whole_range_meets(goal, predictor, base);
    };
    const std::optional<std::int64_t> found =
        passes(most) ? find_smallest(round_values(0, most, 1000), passes) : std::nullopt;
    base.burst = found.value_or(most) * 1us;
    return judge(goal, predictor, base, Parameter::burst);
}

Duration slowness_of(const Prediction& prediction) {
    const bool is_fixed = has_fixed_work(prediction.phase.value_or(PhaseKind::load));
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
            goal.holds_in(likely.summary) && whole_range_meets(goal, predictor, base);
        if (const std::pair rank(!meets, slowness_of(likely)); !best_rank || rank < *best_rank) {
            best_rank = rank;
            best = base;
        }
    }
    return judge(goal, predictor, best, Parameter::threads);
}

} // namespace ts
