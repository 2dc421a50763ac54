#include "analysis/summary/verdict.hpp"

#include "base/units.hpp"

namespace ts {

VerdictInfo verdict_info(Verdict verdict) {
    switch (verdict) {
    case Verdict::unknown:
        return {"unknown", "unknown", Severity::unknown};
    case Verdict::contended:
        return {"contended", "contended", Severity::trouble};
    case Verdict::healthy:
        return {"healthy", "healthy", Severity::fine};
    case Verdict::starved:
        return {"starved", "starved", Severity::trouble};
    case Verdict::barely_throttled:
        return {"brushing", "barely throttled", Severity::fine};
    case Verdict::saturated:
        return {"saturated", "saturated", Severity::trouble};
    case Verdict::bursty:
        return {"bursty", "bursty", Severity::trouble};
    }
    return {};
}

std::vector<Verdict> all_verdicts() {
    std::vector<Verdict> verdicts;
    for (std::uint8_t value = 0; !verdict_info(Verdict{value}).name.empty(); ++value)
        verdicts.push_back(Verdict{value});
    return verdicts;
}

bool is_always_at_limit(const GroupStats& stats) {
    return ratio(stats.usage, stats.allowance) >= threshold::saturated_share;
}

bool is_hidden_by_sandbox(const GroupSummary& group) {
    return group.info.sandbox == Sandbox::kata ||
           (group.info.sandbox == Sandbox::gvisor && group.stats.usage == Duration() &&
            !group.info.identity.label("container_id").empty());
}

namespace {

Verdict verdict_on_node(const GroupSummary& group, bool complete) {
    const GroupStats& stats = group.stats;
    const ThreadTimes& waits = stats.attribution.total;
    if (group.observed < threshold::min_periods * group.info.limit.period)
        return Verdict::unknown;
    if (waits.run_queue_wait >= std::max({threshold::min_run_queue_wait,
                                          scaled(group.observed, threshold::min_run_queue_share),
                                          scaled(stats.usage, threshold::contended_share)}) &&
        waits.run_queue_wait > waits.stalled + waits.other_limit_wait)
        return Verdict::contended;
    if (stats.stalls.lengths.count() == 0)
        return complete ? Verdict::healthy : Verdict::unknown;
    if (static_cast<double>(stats.starved_periods) >
        threshold::starved_share * static_cast<double>(stats.stalled_periods))
        return Verdict::starved;
    if (stats.stalls.at(99) <= threshold::barely_throttled_p99 &&
        stats.stalls.total < scaled(stats.active, threshold::barely_throttled_share))
        return Verdict::barely_throttled;
    if (is_always_at_limit(stats) ||
        ratio(std::max(stats.stalled_in_long_runs, stats.stalled_in_longest_run),
              stats.stalls.total) >= threshold::saturated_share)
        return Verdict::saturated;
    // If the group was at its limit in the periods that were seen, it may also have been at its
    // limit in the periods that were lost.
    const double use_when_active =
        ratio(stats.usage, stats.allowance) / ratio(stats.active, group.observed);
    return !complete && use_when_active >= threshold::saturated_share ? Verdict::unknown
                                                                      : Verdict::bursty;
}

} // namespace

Verdict verdict_of(const GroupSummary& group, bool complete) {
    // Such a scheduler can enforce a limit by itself, which would look like a wait for a free CPU.
    if (group.stats.hidden_by_scheduler)
        return Verdict::unknown;
    const Verdict verdict = verdict_on_node(group, complete);
    return is_hidden_by_sandbox(group) && !is_trouble(verdict) ? Verdict::unknown : verdict;
}

} // namespace ts
