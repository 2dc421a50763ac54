#include "advice/recommendation.hpp"

#include "advice/advice.hpp"
#include "base/units.hpp"
#include "domain/limit.hpp"
#include "predict/goal.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

// Another setting is better only if it is this much quicker. Smaller gains are within the noise.
constexpr double clear_gain = 0.85;

std::int64_t millicores_in(const Limit& limit) {
    return limit.quota ? static_cast<std::int64_t>(millicores_of(*limit.quota, limit.period))
                       : INT64_MAX;
}

Duration slowest_of(const Prediction& prediction) {
    const Ranges& range = prediction.range;
    return range.time_to_finish && has_fixed_work(prediction.phase) ? range.time_to_finish->high
                                                                    : range.latency_p99.high;
}

class Recommender {
public:
    Recommender(const Predictor& predictor, const Summary& summary, const Goal& goal,
                const Forecast& forecast)
        : predictor_(predictor), summary_(summary), goal_(goal),
          forecast_(forecast), base_{.phase = predictor.main_phase()},
          limit_(predictor.limit_after({})), today_{Fix::keep, judge(goal, predictor, base_,
                                                                     Parameter::limit)} {}

    Recommendation run() {
        const bool was_checked =
            forecast_.replay_is_close && forecast_.recorded.stats.stalls.total > Duration();
        Recommendation recommendation{today_, {}, was_checked};
        if (is_hurt()) {
            recommendation.choice = higher_limit();
            recommendation.alternatives = alternatives_to(recommendation.choice);
        } else {
            recommendation.is_checked = true;
            if (std::optional<Choice> other = other_limit())
                recommendation.alternatives.push_back(std::move(*other));
        }
        add_startup(recommendation);
        return recommendation;
    }

private:
    [[nodiscard]] GoalOutcome todays_outcome() const {
        return today_.result ? today_.result->outcome : GoalOutcome::missed;
    }

    // A measurement outweighs a replay, if the goal can be measured.
    [[nodiscard]] bool is_hurt() const {
        const GroupSummary& group = forecast_.recorded;
        if (!limit_.quota || (goal_.is_default() && !is_trouble(verdict_of(group, true))))
            return false;
        if (const auto measured = base_.phase ? std::nullopt : goal_.measured_in(group, summary_))
            return !*measured;
        return todays_outcome() == GoalOutcome::missed;
    }

    [[nodiscard]] Choice higher_limit(const Goal& goal, const Change& base) const {
        GoalResult result = smallest_limit(goal, predictor_, base, millicores_in(limit_) + 1);
        const Fix fix = !result.prediction.setting.limit.quota ? Fix::remove_limit
                        : base.phase == PhaseKind::startup     ? Fix::raise_startup_limit
                                                               : Fix::raise_limit;
        return {fix, std::move(result)};
    }
    [[nodiscard]] Choice higher_limit() const { return higher_limit(goal_, base_); }

    // Returns the smallest limit that meets the goal, for a group that needs no change.
    [[nodiscard]] std::optional<Choice> other_limit() const {
        GoalResult result = smallest_limit(goal_, predictor_, base_);
        const std::int64_t found = millicores_in(result.prediction.setting.limit);
        const std::int64_t now = millicores_in(limit_);
        if (found == now || found == INT64_MAX)
            return std::nullopt;
        return Choice{!limit_.quota ? Fix::set_limit
                      : found < now ? Fix::lower_limit
                                    : Fix::raise_limit,
                      std::move(result)};
    }

    [[nodiscard]] std::optional<Choice> shorter_period() const {
        std::optional<Change> best;
        Duration best_slowness{};
        for (const Duration period : {50ms, 20ms, 10ms}) {
            Change change = base_;
            change.period = period;
            if (period >= limit_.period || period * millicores_in(limit_) / 1000 < min_quota)
                continue;
            if (const Duration slowness = slowness_of(predictor_.predict_likely(change));
                !best || slowness < best_slowness) {
                best = change;
                best_slowness = slowness;
            }
        }
        return best ? std::optional(Choice{Fix::shorten_period,
                                           judge(goal_, predictor_, *best, Parameter::limit)})
                    : std::nullopt;
    }

    [[nodiscard]] std::vector<Choice> alternatives_to(const Choice& main) const {
        std::vector<Choice> choices{today_};
        if (kernel_has_burst(summary_.host.kernel) && limit_.burst < limit_.quota) {
            GoalResult burst = smallest_burst(goal_, predictor_, base_);
            if (burst.prediction.setting.limit.burst > limit_.burst)
                choices.push_back({Fix::allow_burst, std::move(burst)});
        }
        if (predictor_.threads() > 1)
            choices.push_back({Fix::reduce_threads,
                               best_threads(goal_, predictor_, base_, predictor_.threads() - 1)});
        if (std::optional<Choice> period = shorter_period())
            choices.push_back(std::move(*period));
        mark_best(choices);
        if (main.fix != Fix::remove_limit) {
            Change change = base_;
            change.millicores.emplace();
            change.raises_pod = true;
            choices.push_back(
                {Fix::remove_limit, judge(goal_, predictor_, change, Parameter::limit)});
        }
        return choices;
    }

    // The first choice is today's setting. Fewer stalls alone do not make another one better,
    // because work can wait inside the program instead.
    void mark_best(std::vector<Choice>& choices) const {
        // If the limit hid how much work there is, the likely case alone is too weak a reason.
        const double gain_at_top =
            std::ranges::count(forecast_.caveats, Caveat::saturated) > 0 ? clear_gain : 1;
        const auto slowness = [](const Choice& one) {
            return one.result ? slowness_of(one.result->prediction) : Duration::max();
        };
        const auto slowest = [](const Choice& one) {
            return one.result ? slowest_of(one.result->prediction) : Duration::max();
        };
        const Choice& today = choices.front();
        Choice* best = &choices.front();
        for (Choice& one : choices) {
            if (slowness(one) <= scaled(slowness(today), clear_gain) &&
                ratio(slowest(one), slowest(today)) <= gain_at_top &&
                slowness(one) < slowness(*best))
                best = &one;
        }
        best->is_best_at_todays_limit = true;
    }

    // A start-up that is followed by a load is judged by itself, and by the default goal.
    void add_startup(Recommendation& recommendation) const {
        const Change startup{.phase = PhaseKind::startup};
        if (base_.phase != PhaseKind::load || !limit_.quota ||
            !has_phase(forecast_.phases, PhaseKind::startup))
            return;
        const Goal goal;
        Choice today{Fix::keep, judge(goal, predictor_, startup, Parameter::limit)};
        if (today.result && today.result->outcome != GoalOutcome::missed)
            return;
        Choice higher = higher_limit(goal, startup);
        higher.fix = Fix::raise_startup_limit;
        std::vector<Choice>& alternatives = recommendation.alternatives;
        if (recommendation.choice.fix == Fix::keep)
            std::swap(recommendation.choice, higher);
        alternatives.push_back(std::move(today));
        alternatives.push_back(std::move(higher));
    }

    const Predictor& predictor_;
    const Summary& summary_;
    const Goal& goal_;
    const Forecast& forecast_;
    Change base_;
    Limit limit_;
    Choice today_;
};

bool limit_can_be_judged(const GroupSummary& group, const Summary& summary) {
    const Verdict verdict = verdict_of(group, summary.complete());
    return verdict != Verdict::unknown && verdict != Verdict::contended &&
           !is_hidden_by_sandbox(group);
}

} // namespace

std::string_view name_of(Fix fix) {
    switch (fix) {
    case Fix::keep:
        return "keep";
    case Fix::raise_limit:
        return "raise_limit";
    case Fix::lower_limit:
        return "lower_limit";
    case Fix::set_limit:
        return "set_limit";
    case Fix::remove_limit:
        return "remove_limit";
    case Fix::raise_startup_limit:
        return "raise_startup_limit";
    case Fix::allow_burst:
        return "allow_burst";
    case Fix::reduce_threads:
        return "reduce_threads";
    case Fix::shorten_period:
        return "shorten_period";
    case Fix::raise_request:
        return "raise_request";
    case Fix::lower_request:
        return "lower_request";
    case Fix::add_cpus:
        return "add_cpus";
    case Fix::trace_again:
        return "trace_again";
    }
    return {};
}

bool needs_replay(const GroupSummary& group, const Summary& summary) {
    const Verdict verdict = verdict_of(group, summary.complete());
    if (!limit_can_be_judged(group, summary))
        return false;
    // A group with no limit is traced only if the user has selected it, to choose one.
    return group.stats.usage > Duration() && (is_trouble(verdict) || !group.info.limit.quota);
}

Assessment assess_without_replay(const GroupSummary& group, const Summary& summary) {
    const Verdict verdict = verdict_of(group, summary.complete());
    const Fix fix =
        verdict == Verdict::contended
            ? (mostly_waits_for_own_threads(group.stats) ? Fix::add_cpus : Fix::raise_request)
        : verdict_info(verdict).severity == Severity::fine ? Fix::keep
                                                           : Fix::trace_again;
    return {{}, Recommendation{{fix}, {}, fix == Fix::keep}};
}

Assessment assess(const Predictor& predictor, const Summary& summary, const Goal& goal,
                  bool in_detail) {
    Forecast forecast = predictor.check(false);
    forecast.goal = goal.text();
    Assessment assessment = assess_without_replay(forecast.recorded, summary);
    if (limit_can_be_judged(forecast.recorded, summary))
        assessment.recommendation = Recommender(predictor, summary, goal, forecast).run();
    if (in_detail)
        add_goal_results(forecast, predictor, goal, {});
    // The search for a group that is hurt begins above today's limit. The details must agree.
    if (const std::optional<Recommendation>& one = assessment.recommendation;
        in_detail && one && one->choice.fix != Fix::keep && one->choice.result &&
        one->choice.result->prediction.phase == predictor.main_phase())
        forecast.goal_results.front() = *one->choice.result;
    assessment.forecast = std::move(forecast);
    assessment.shows_forecast = in_detail;
    return assessment;
}

void add_goal_results(Forecast& forecast, const Predictor& predictor, const Goal& goal,
                      Change base) {
    base.phase = predictor.main_phase();
    forecast.goal = goal.text();
    std::vector<GoalResult>& results = forecast.goal_results;
    if (!base.millicores)
        results.push_back(smallest_limit(goal, predictor, base));
    if (!base.millicores && !predictor.limit_after({}).quota)
        return;
    if (predictor.limit_after(base).quota && !base.burst)
        results.push_back(smallest_burst(goal, predictor, base));
    if (!base.threads && predictor.threads() > 1)
        results.push_back(best_threads(goal, predictor, base, predictor.threads()));
}

} // namespace ts
