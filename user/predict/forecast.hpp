// These are the results of a prediction.
#pragma once

#include "analysis/summary/summary.hpp"
#include "predict/model/phases.hpp"

namespace ts {

struct Setting {
    Limit limit;
    std::uint32_t threads = 0;
    bool operator==(const Setting&) const = default;
};

// This says where the limit of a pod comes from.
enum class PodLimit : std::uint8_t {
    none,
    sum,    // It is the sum of its containers' limits, and changes with them.
    own,    // The pod's spec has a limit for the whole pod.
    unknown // It is above the sum of the containers that the trace has.
};

// SideEffects lists what else a real change would cause. The prediction includes each of them.
struct SideEffects {
    // This has the language runtime's new number of threads.
    std::optional<LanguageRuntime> resized;
    std::optional<Limit> pod_limit;
    PodLimit pod_limit_source = PodLimit::none;
    // These are the paths and the new bursts of the limits above the group in its pod.
    std::vector<std::pair<std::string, Duration>> bursts_above;
    bool ends_guaranteed = false;
    bool divides_work = false; // The work is divided among more threads than were recorded.
    // These limits above the group are unchanged, and stall it.
    std::vector<Identity> stalling_ancestors;
};

template <typename Value> struct Bounds {
    Value low;
    Value high;

    void include(Value value) {
        low = std::min(low, value);
        high = std::max(high, value);
    }
};

// These are the lowest and highest results of all the replays of one setting.
struct Ranges {
    Bounds<double> stalled_share;
    Bounds<Duration> stalled;
    Bounds<Duration> latency_p99;
    Bounds<Duration> delay_p99;
    std::optional<Bounds<Duration>> time_to_finish;
};

struct Prediction {
    Setting setting;
    SideEffects effects;
    std::optional<PhaseKind> phase; // If this is set, the figures cover only that phase.
    Summary summary;                // This is the likely result. The predicted group comes first.
    // This is the length of the start-up or the job, if there is one and it finishes.
    std::optional<Duration> time_to_finish = {};
    Ranges range = {};

    [[nodiscard]] const GroupSummary& group() const { return summary.groups.front(); }
    [[nodiscard]] Duration latency_p99() const {
        const std::optional<LatencyStats>& jobs = group().latency_stats;
        return jobs ? jobs->latency.time_at(99) : Duration();
    }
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

constexpr std::string_view default_goal = "stalled_share<0.1%";

enum class GoalOutcome : std::uint8_t {
    missed,
    possible,  // The likely result meets the goal, but a part of the range does not.
    unchecked, // The whole range meets the goal, but the replay is not close to the trace.
    met
};

// If the whole range does not meet the goal, the prediction shows the best that the parameter can
// do.
struct GoalResult {
    Parameter parameter = Parameter::limit;
    GoalOutcome outcome = GoalOutcome::missed;
    Prediction prediction;

    [[nodiscard]] bool is_reached() const { return outcome >= GoalOutcome::unchecked; }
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
    incomplete,
    background_work,
    server_log,
    sampled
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
    case Caveat::background_work:
        return "background_work";
    case Caveat::server_log:
        return "server_log";
    case Caveat::sampled:
        return "sampled";
    }
    return {};
}

// A replay is close to the recording if its share of throttled periods, its time stalled and the
// latency of its requests are within these tolerances.
namespace replay_tolerance {
constexpr double throttled_share = 0.05; // A difference of one period is always allowed.
constexpr double stall_time = 0.2;
constexpr double observed_share = 0.01; // This share of the observed time is allowed if it is more.
constexpr double latency_factor = 1.5;
constexpr Duration latency_difference = std::chrono::milliseconds(2); // This is always allowed.
} // namespace replay_tolerance

struct Forecast {
    GroupSummary recorded;
    Prediction replay; // The replay uses the recorded settings.
    bool replay_is_close = false;
    std::vector<Caveat> caveats = {};
    std::vector<Phase> phases = {};
    Duration replayed_time{}; // This is less than the recorded time if the trace was sampled.
    RequestSource requests = RequestSource::none;
    std::uint32_t clients = 0; // This is 0 unless the clients wait for their replies.
    // This is the language runtime that used most of the CPU time, if there is one.
    std::optional<LanguageRuntime> runtime = {};

    std::vector<Prediction> predictions = {};
    std::string goal = {};
    std::vector<GoalResult> goal_results = {};

    [[nodiscard]] bool has(Caveat caveat) const { return std::ranges::count(caveats, caveat) > 0; }
};

} // namespace ts
