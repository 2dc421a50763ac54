// The one recommendation for a group, and the other choices. Every figure in it is a prediction.
#pragma once

#include "advice/trade_off.hpp"
#include "predict/forecast.hpp"

#include <map>

namespace ts {

class Goal;
class Predictor;
struct Change;

enum class Fix : std::uint8_t {
    keep,
    raise_limit,
    lower_limit,
    set_limit,
    remove_limit,
    raise_startup_limit,
    allow_burst,
    reduce_threads,
    shorten_period,
    // These four do not come from a replay.
    raise_request,
    lower_request,
    add_cpus,
    trace_again
};

std::string_view name_of(Fix fix);

struct Choice {
    Fix fix = Fix::keep;
    std::optional<GoalResult> result = {};
    bool is_best_at_todays_limit = false;
};

struct Recommendation {
    Choice choice;
    std::vector<Choice> alternatives = {};
    bool is_checked = false; // A measurement or a replay that was close to the trace supports it.
};

// An Assessment holds all that was predicted for one group.
struct Assessment {
    std::optional<Forecast> forecast = {};
    std::optional<Recommendation> recommendation = {};
    std::optional<TradeOff> trade_off = {};
    bool shows_forecast = false; // The user asked for the details of the predictions.
};

using Assessments = std::map<GroupId, Assessment>;

inline const Assessment* find_assessment(const Assessments& assessments, GroupId id) {
    const auto found = assessments.find(id);
    return found != assessments.end() ? &found->second : nullptr;
}

// Returns whether the group's recommendation needs a replay, even if the user asks for no details.
bool needs_replay(const GroupSummary& group, const Summary& summary);

Assessment assess_without_replay(const GroupSummary& group, const Summary& summary);

// With `in_detail`, the forecast also gets the result of each search for the goal.
Assessment assess(const Predictor& predictor, const Summary& summary, const Goal& goal,
                  bool in_detail);

// Adds to the forecast the smallest limit, the smallest burst and the number of threads that meet
// the goal. Each is searched by itself, on top of `base`. One that `base` sets is not searched.
void add_goal_results(Forecast& forecast, const Predictor& predictor, const Goal& goal,
                      Change base);

} // namespace ts
