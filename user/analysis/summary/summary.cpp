#include "analysis/summary/summary.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

namespace ts {

void Lengths::count(Duration length) {
    whole.add(static_cast<std::uint64_t>(length.count()));
    buckets.add(duration_bucket(length));
}

void Lengths::merge(const Lengths& other) {
    total += other.total;
    whole.merge(other.whole);
    buckets.merge(other.buckets);
    open += other.open;
}

void Traffic::merge(const Traffic& other) {
    slices += other.slices;
    refills += other.refills;
    returns += other.returns;
    granted += other.granted;
    returned += other.returned;
    throttles += other.throttles;
    kernel_time += other.kernel_time;
}

void Figures::count_stall(const GroupInfo& group, const Stall& stall) {
    stalled_over_limits = stalled_over_limits || group.has_limits_below;
    stalls.count(stall.end - stall.start);
    runnable_at_stall.add(stall.runnable);
    runnable_buckets.add(count_bucket(stall.runnable));
    max_runnable = std::max(max_runnable, stall.runnable);
}

void Figures::consider(const DatedStall& stall) {
    const auto length = [](const DatedStall& one) { return one.stall.end - one.stall.start; };
    if (worst_stalls.size() == worst_stalls_kept && length(stall) <= length(worst_stalls.back()))
        return;
    worst_stalls.insert(
        std::ranges::upper_bound(worst_stalls, length(stall), std::greater(), length), stall);
    worst_stalls.resize(std::min(worst_stalls.size(), worst_stalls_kept));
}

void Figures::merge_stalls(const Figures& other) {
    for (const DatedStall& stall : other.worst_stalls)
        consider(stall);
    stalls.merge(other.stalls);
    stops.merge(other.stops);
    runnable_at_stall.merge(other.runnable_at_stall);
    runnable_buckets.merge(other.runnable_buckets);
    stalled_over_limits = stalled_over_limits || other.stalled_over_limits;
}

void Figures::merge(const Figures& other) {
    usage += other.usage;
    periods += other.periods;
    throttled_periods += other.throttled_periods;
    stalled_periods += other.stalled_periods;
    starved_periods += other.starved_periods;
    merge_stalls(other);
    shares.merge(other.shares);
    allowance += other.allowance;
    active += other.active;
    rates.merge(other.rates);
    spike_cpu.merge(other.spike_cpu);
    spike_delay.merge(other.spike_delay);
    dry_after.merge(other.dry_after);
    period_use.merge(other.period_use);
    grant_sizes.merge(other.grant_sizes);
    max_runnable = std::max(max_runnable, other.max_runnable);
    for (Cpu cpu = 0; cpu < other.by_cpu.size(); ++cpu)
        on(cpu).merge(other.by_cpu[cpu]);
    limit_changed = limit_changed || other.limit_changed;
}

Traffic& Figures::on(Cpu cpu) {
    if (cpu >= by_cpu.size())
        by_cpu.resize(cpu + 1);
    return by_cpu[cpu];
}

Traffic Figures::traffic() const {
    Traffic all;
    for (const Traffic& one : by_cpu)
        all.merge(one);
    return all;
}

void arrange(std::vector<GroupSummary>& groups) {
    std::unordered_map<GroupId, GroupSummary*> rows;
    for (GroupSummary& group : groups)
        rows[group.info.id] = &group;
    std::unordered_set<GroupId> folded;
    for (const GroupSummary& group : groups) {
        const Figures& figures = group.figures;
        const auto row = rows.find(group.info.shown_in);
        if (row == rows.end() || figures.stalled_over_limits)
            continue;
        row->second->figures.merge_stalls(figures);
        row->second->present = std::max(row->second->present, row->second->figures.stalls.total);
        row->second->folded.push_back({group.info, figures.periods, figures.throttled_periods,
                                       figures.traffic().kernel_time});
        std::ranges::sort(row->second->folded, {},
                          [](const FoldedLimit& one) { return one.info.id; });
        folded.insert(group.info.id);
    }
    std::erase_if(groups,
                  [&](const GroupSummary& group) { return folded.contains(group.info.id); });
    std::ranges::sort(groups, is_worse);

    std::vector<DatedStall*> stalls;
    for (GroupSummary& group : groups) {
        for (DatedStall& stall : group.figures.worst_stalls)
            stalls.push_back(&stall);
    }
    std::ranges::stable_sort(stalls, std::greater(), [](const DatedStall* one) {
        return one->stall.end - one->stall.start;
    });
    for (std::size_t i = 0; i < stalls.size(); ++i)
        stalls[i]->number = i + 1;
}

bool is_worse(const GroupSummary& one, const GroupSummary& other) {
    return std::tie(other.figures.stalls.total, other.figures.usage, one.info.id) <
           std::tie(one.figures.stalls.total, one.figures.usage, other.info.id);
}

} // namespace ts
