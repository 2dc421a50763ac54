// Why a group waits and what to change, as numbers. output/common/advice_wording.hpp puts them into
// words, and docs/verdicts.md gives the rules.
#pragma once

#include "analysis/summary/verdict.hpp"

namespace ts {

// A cause is the evidence for a verdict. Amounts of CPU are in millicores.
namespace cause {

struct TooLittleData {
    bool is_too_short; // If not, a part of the trace is missing.
    Duration observed;
    std::uint64_t stalls;
};

// The group stalled, but its limit changed, so its figures cannot be compared with one limit.
struct LimitChanged {
    std::uint64_t stalls;
    Duration stalled;
};

struct Contended {
    Duration run_queue_wait;
    Duration cpu_time;
    Duration limit_wait;
    bool waits_for_own_threads; // If not, it waits for other groups.
    std::uint32_t max_runnable;
    Cpu node_cpus;
};

// The group's own limit stalled nothing, but a limit above or below it did.
struct OtherLimit {
    bool has_limit;
    Duration wait;
};

struct Idle {
    bool has_limit;
};

struct WithinLimit {
    std::uint64_t busiest_period;
    Limit limit;
};

// These are the percentiles of its usage in each 100 ms.
struct NoLimit {
    std::uint64_t p50;
    std::uint64_t p99;
    std::uint64_t max;
};

struct Starved {
    std::uint64_t starved_periods;
    std::uint64_t stalled_periods;
    Duration quota;
    Duration slice;
    std::uint32_t max_runnable;
};

struct BarelyThrottled {
    Duration stall_p99;
    double share_of_active_time;
};

struct Saturated {
    double share_of_limit;
    double stalled_share;
};

// The figures of peaks of load and threads are medians.
struct Bursty {
    double share_of_limit;
    std::uint64_t peaks;
    Duration peak_cpu;
    Duration peak_stalled;
    std::uint64_t runnable_at_stall;
    Limit limit;
};

} // namespace cause

using Cause = std::variant<cause::TooLittleData, cause::LimitChanged, cause::Contended,
                           cause::OtherLimit, cause::Idle, cause::WithinLimit, cause::NoLimit,
                           cause::Starved, cause::BarelyThrottled, cause::Saturated, cause::Bursty>;

// A step is one thing that the user can do.
namespace step {

// These steps have no figures.
enum class Simple : std::uint8_t {
    trace_again,
    choose_time_range,
    change_nothing,
    add_cpus,
    raise_cpu_weight,
    move_to_idle_node,
    use_fewer_cpus,
    lower_slice,
    remove_limit,
    reduce_work,
    treat_as_saturated,
    shorten_period,
    use_exclusive_cores
};

struct RaiseLimit {
    enum class Reason : std::uint8_t {
        hold_a_slice_per_cpu,
        end_short_stalls,
        match_unthrottled_usage,
        fit_a_peak
    };

    std::uint64_t millicores;
    Reason reason;
    bool ends_guaranteed_qos = false;
};

// This step is for a group that has no limit.
struct SetLimit {
    std::uint64_t safe_millicores;
    std::uint64_t stalls_below_millicores;
};

struct AllowBurst {
    Duration burst;
};

struct ReduceThreads {
    std::uint32_t threads;
    double allowed_cpus;
    std::optional<LanguageRuntime> runtime = {}; // It is set if a runtime starts too many threads.
};

struct SeeGroup {
    std::string name;
};

} // namespace step

using Recommendation = std::variant<step::Simple, step::RaiseLimit, step::SetLimit,
                                    step::AllowBurst, step::ReduceThreads, step::SeeGroup>;

// These are changes that people often try, and that do not help with some causes.
enum class CommonFix : std::uint8_t {
    higher_limit,
    bigger_node,
    higher_cpu_request,
    autoscaler,
    burst,
    shorter_period,
    fewer_threads
};

struct Advice {
    Verdict verdict = Verdict::unknown;
    bool is_in_pod = false;
    Cause cause;
    std::vector<Recommendation> recommendations; // The best one comes first.
    std::vector<CommonFix> will_not_help;
};

// Returns whether the group's run-queue latency is mostly caused by its own threads.
bool mostly_waits_for_own_threads(const GroupStats& stats);

Advice advise(const GroupSummary& group, const Summary& summary);

} // namespace ts
