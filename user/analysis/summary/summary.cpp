#include "analysis/summary/summary.hpp"

#include "base/per_cpu.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

namespace ts {

void DurationStats::count(Duration length) {
    lengths.add(static_cast<std::uint64_t>(length.count()));
    buckets.add(duration_bucket(length));
}

void DurationStats::merge(const DurationStats& other) {
    total += other.total;
    lengths.merge(other.lengths);
    buckets.merge(other.buckets);
    open += other.open;
}

void GrantCounters::merge(const GrantCounters& other) {
    slices += other.slices;
    refills += other.refills;
    returns += other.returns;
    granted += other.granted;
    returned += other.returned;
    throttles += other.throttles;
    kernel_time += other.kernel_time;
}

void GroupStats::count_stall(const GroupInfo& group, const Stall& stall) {
    stalled_with_limits_below = stalled_with_limits_below || group.has_limits_below;
    stalls.count(stall.end - stall.start);
    runnable_at_stall.add(stall.runnable);
    runnable_buckets.add(count_bucket(stall.runnable));
    max_runnable = std::max(max_runnable, stall.runnable);
}

void GroupStats::keep_if_worst(const DatedStall& stall) {
    const auto length = [](const DatedStall& one) { return one.stall.end - one.stall.start; };
    if (worst_stalls.size() == max_worst_stalls && length(stall) <= length(worst_stalls.back()))
        return;
    worst_stalls.insert(
        std::ranges::upper_bound(worst_stalls, length(stall), std::greater(), length), stall);
    worst_stalls.resize(std::min(worst_stalls.size(), max_worst_stalls));
}

void GroupStats::keep_if_worst(const DatedEpisode& episode) {
    const auto stalled = [](const DatedEpisode& one) { return one.episode.stalled; };
    worst_episodes.insert(
        std::ranges::upper_bound(worst_episodes, stalled(episode), std::greater(), stalled),
        episode);
    worst_episodes.resize(std::min(worst_episodes.size(), max_worst_episodes));
}

void GroupStats::count_in_episodes(const Request& request) {
    for (auto& [episode, wall_start] : worst_episodes) {
        if (episode.requests && request.start < episode.end && request.end > episode.start)
            ++*episode.requests;
    }
}

void GroupStats::merge_stalls(const GroupStats& other) {
    for (const DatedEpisode& episode : other.worst_episodes)
        keep_if_worst(episode);
    in_episodes += other.in_episodes;
    for (const DatedStall& stall : other.worst_stalls)
        keep_if_worst(stall);
    stalls.merge(other.stalls);
    freezes.merge(other.freezes);
    runnable_at_stall.merge(other.runnable_at_stall);
    runnable_buckets.merge(other.runnable_buckets);
    stalled_with_limits_below = stalled_with_limits_below || other.stalled_with_limits_below;
}

bool GroupStats::limit_changed() const {
    constexpr int negligible_part = 50;
    return before_limit_change && (before_limit_change->cpu * negligible_part > usage ||
                                   before_limit_change->stalled * negligible_part > stalls.total);
}

void GroupStats::merge(const GroupStats& other) {
    hidden_by_scheduler = hidden_by_scheduler || other.hidden_by_scheduler;
    if (other.before_limit_change) {
        mark_limit_change();
        *before_limit_change += *other.before_limit_change;
    }
    usage += other.usage;
    periods += other.periods;
    throttled_periods += other.throttled_periods;
    stalled_periods += other.stalled_periods;
    starved_periods += other.starved_periods;
    merge_stalls(other);
    attribution.merge(other.attribution);
    requests.merge(other.requests);
    allowance += other.allowance;
    active += other.active;
    rates.merge(other.rates);
    peak_cpu.merge(other.peak_cpu);
    peak_delay.merge(other.peak_delay);
    exhausted_after.merge(other.exhausted_after);
    period_use.merge(other.period_use);
    grant_sizes.merge(other.grant_sizes);
    max_runnable = std::max(max_runnable, other.max_runnable);
    for (Cpu cpu = 0; cpu < other.by_cpu.size(); ++cpu)
        counters_on(cpu).merge(other.by_cpu[cpu]);
    stalled_in_long_runs += other.stalled_in_long_runs;
    stalled_in_longest_run = std::max(stalled_in_longest_run, other.stalled_in_longest_run);
}

GrantCounters& GroupStats::counters_on(Cpu cpu) {
    return on_cpu(by_cpu, cpu);
}

GrantCounters GroupStats::grant_counters() const {
    GrantCounters all;
    for (const GrantCounters& one : by_cpu)
        all.merge(one);
    return all;
}

void LatencyStats::merge(const LatencyStats& other) {
    latency.merge(other.latency);
    delay.merge(other.delay);
    count += other.count;
    unfinished += other.unfinished;
    backlog += other.backlog;
}

void merge_and_sort(std::vector<GroupSummary>& groups) {
    std::unordered_map<GroupId, GroupSummary*> rows;
    for (GroupSummary& group : groups)
        rows[group.info.id] = &group;
    std::unordered_set<GroupId> merged_limits;
    for (const GroupSummary& group : groups) {
        const GroupStats& stats = group.stats;
        const auto row = rows.find(group.info.merged_into);
        if (row == rows.end() || stats.stalled_with_limits_below)
            continue;
        row->second->stats.merge_stalls(stats);
        row->second->observed = std::max(row->second->observed, row->second->stats.stalls.total);
        row->second->merged_limits.push_back({group.info, stats.periods, stats.throttled_periods,
                                              stats.grant_counters().kernel_time});
        std::ranges::sort(row->second->merged_limits, {},
                          [](const MergedLimit& one) { return one.info.id; });
        merged_limits.insert(group.info.id);
    }
    std::erase_if(groups,
                  [&](const GroupSummary& group) { return merged_limits.contains(group.info.id); });
    std::ranges::sort(groups, is_worse);

    std::vector<DatedStall*> stalls;
    for (GroupSummary& group : groups) {
        for (DatedStall& stall : group.stats.worst_stalls)
            stalls.push_back(&stall);
    }
    std::ranges::stable_sort(stalls, std::greater(), [](const DatedStall* one) {
        return one->stall.end - one->stall.start;
    });
    for (std::size_t i = 0; i < stalls.size(); ++i)
        stalls[i]->number = i + 1;
}

bool is_worse(const GroupSummary& one, const GroupSummary& other) {
    return std::tie(other.stats.stalls.total, other.stats.usage, one.info.id) <
           std::tie(one.stats.stalls.total, one.stats.usage, other.info.id);
}

} // namespace ts
