// These are the results of a prediction.
#pragma once

#include "analysis/summary/summary.hpp"

#include <map>

namespace ts {

struct Setting {
    Limit limit;
    std::uint32_t threads = 0;
    bool operator==(const Setting&) const = default;
};

// SideEffects lists what else a real change would cause. The prediction includes each of them.
struct SideEffects {
    // This has the language runtime's new number of threads.
    std::optional<LanguageRuntime> resized;
    std::optional<Limit> pod_limit;
    bool ends_guaranteed = false;
    bool divides_work = false; // The work is divided among more threads than were recorded.
    // These limits above the group are unchanged, and stall it.
    std::vector<Identity> stalling_ancestors;
};

struct Prediction {
    Setting setting;
    SideEffects effects;
    Summary summary; // The predicted group comes first.

    [[nodiscard]] const GroupSummary& group() const { return summary.groups.front(); }
};

enum class Parameter : std::uint8_t { limit, burst, threads };

constexpr std::string_view name_of(Parameter parameter) {
    switch (parameter) {
    case Parameter::limit:
        return "limit";
    case Parameter::burst:
        return "burst";
    case Parameter::threads:
        return "threads";
    }
    return {};
}

// If the goal is not `met`, the prediction shows the best that this parameter can do.
struct GoalResult {
    Parameter parameter = Parameter::limit;
    bool met = false;
    Prediction prediction;
};

// A Caveat names something that the trace cannot show.
enum class Caveat : std::uint8_t {
    saturated,
    closed_loop,
    unseen_arrivals,
    no_switches,
    no_limit,
    contended,
    limit_changed,
    limits_below,
    unseen_neighbours,
    incomplete
};

constexpr std::string_view name_of(Caveat caveat) {
    switch (caveat) {
    case Caveat::saturated:
        return "saturated";
    case Caveat::closed_loop:
        return "closed_loop";
    case Caveat::unseen_arrivals:
        return "unseen_arrivals";
    case Caveat::no_switches:
        return "no_switches";
    case Caveat::no_limit:
        return "no_limit";
    case Caveat::contended:
        return "contended";
    case Caveat::limit_changed:
        return "limit_changed";
    case Caveat::limits_below:
        return "limits_below";
    case Caveat::unseen_neighbours:
        return "unseen_neighbours";
    case Caveat::incomplete:
        return "incomplete";
    }
    return {};
}

// A replay is close to the recording if its share of throttled periods and its time stalled are
// within these tolerances.
namespace replay_tolerance {
constexpr double throttled_share = 0.05; // A difference of one period is always allowed.
constexpr double stall_time = 0.2;
constexpr double observed_share = 0.01; // This share of the observed time is allowed if it is more.
} // namespace replay_tolerance

struct Forecast {
    GroupSummary recorded;
    Prediction replay; // The replay uses the recorded settings.
    bool replay_is_close = false;
    std::vector<Caveat> caveats;

    std::vector<Prediction> predictions;
    std::string goal;
    std::vector<GoalResult> goal_results;
};

using Forecasts = std::map<GroupId, Forecast>;

} // namespace ts
