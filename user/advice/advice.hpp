// Why a group waits, as numbers, and the steps that need no prediction.
// output/common/advice_wording.hpp puts them into words, and docs/verdicts.md gives the rules.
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

// The threads may run under a scheduler that the probes cannot see.
struct HiddenByScheduler {
    Duration stalled; // This is what the kernel's own scheduler did to the group.
};

struct HiddenBySandbox {
    Sandbox sandbox;
    Duration stalled; // This is what the node's own kernel did to the sandbox.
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
    bool
        is_always; // If not, it was saturated in a part of the trace, and stalled little otherwise.
    Duration stalled;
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

using Cause = std::variant<cause::TooLittleData, cause::HiddenByScheduler, cause::HiddenBySandbox,
                           cause::LimitChanged, cause::Contended, cause::OtherLimit, cause::Idle,
                           cause::WithinLimit, cause::NoLimit, cause::Starved,
                           cause::BarelyThrottled, cause::Saturated, cause::Bursty>;

// A step is one thing that the user can do.
namespace step {

// These steps have no figures.
enum class Simple : std::uint8_t {
    trace_again,
    run_report,
    look_inside_sandbox,
    ask_scheduler,
    change_nothing,
    add_cpus,
    raise_cpu_weight,
    move_to_idle_node,
    use_fewer_cpus,
    lower_slice
};

struct SeeGroup {
    std::string name;
};

struct SeePod {
    std::string name;
};

} // namespace step

using Step = std::variant<step::Simple, step::SeeGroup, step::SeePod>;

struct Advice {
    Verdict verdict = Verdict::unknown;
    bool is_in_pod = false;
    Cause cause;
    std::vector<Step> steps;
};

// Returns whether the group's run-queue latency is mostly caused by its own threads.
bool mostly_waits_for_own_threads(const GroupStats& stats);

// `is_replayed` says whether a recommendation from a replay goes with the advice.
Advice advise(const GroupSummary& group, const Summary& summary, bool is_replayed = false);

} // namespace ts
