// Why a group waits. docs/verdicts.md gives the same thresholds.
#pragma once

#include "analysis/summary/summary.hpp"

namespace ts {

// In the order in which they are tried.
enum class Verdict : std::uint8_t {
    unknown,
    contended,
    healthy,
    starved,
    barely_throttled,
    saturated,
    bursty
};

namespace threshold {

constexpr int min_periods = 5; // of time, whether or not the timer ran
// Queued, as a share of the CPU time used. The others keep wake-ups of an idle service out.
constexpr double contended_share = 0.1;
constexpr Duration min_run_queue_wait = std::chrono::milliseconds(10);
constexpr double min_run_queue_share = 0.001; // of the time
constexpr double starved_share = 0.5;         // of the stalled periods
constexpr Duration barely_throttled_p99 = std::chrono::milliseconds(10);
constexpr double barely_throttled_share = 0.05; // of the time in which the group was active
constexpr double saturated_share = 0.85;        // of what the limit allowed

} // namespace threshold

enum class Severity : std::uint8_t { unknown, fine, trouble };

struct VerdictInfo {
    std::string_view name;  // in JSON and in gates, so it must not change
    std::string_view label; // for people
    Severity severity = Severity::unknown;
};

// Returns what every output needs to know about a verdict. Code that treats verdicts differently
// uses this, or a switch with no default, so that it does not compile until a new one is handled.
VerdictInfo verdict_info(Verdict verdict);

std::vector<Verdict> all_verdicts();

inline bool is_trouble(Verdict verdict) {
    return verdict_info(verdict).severity == Severity::trouble;
}

// With something lost, no stalls seen is not no stalls.
Verdict verdict_of(const GroupSummary& group, bool complete);

} // namespace ts
