// The figures for one stretch of time: an interval, or the whole trace.
#pragma once

#include "analysis/detect/results.hpp"
#include "analysis/summary/attribution.hpp"
#include "analysis/summary/histogram.hpp"

namespace ts {

// Of stalls, or of stops.
struct DurationStats {
    Duration total{};    // the time that fell within this stretch
    Percentiles lengths; // each one's whole length, which may reach back before it
    Buckets buckets;
    std::uint64_t open = 0; // of those counted, how many go on

    void count(Duration length);
    void merge(const DurationStats& other);
    [[nodiscard]] Duration at(unsigned percent) const { return lengths.time_at(percent); }
};

struct GrantCounters {
    std::uint64_t slices = 0;
    std::uint64_t refills = 0;
    std::uint64_t returns = 0;
    Duration granted{};
    Duration returned{};
    std::uint64_t throttles = 0;
    Duration kernel_time{};

    void merge(const GrantCounters& other);
    [[nodiscard]] std::uint64_t grants() const { return slices + refills + returns; }
};

struct DatedStall {
    Stall stall;
    WallTime wall_start;
    std::size_t number = 0; // its place among those of the whole summary, from 1
};

struct GroupStats {
    static constexpr std::size_t worst_stalls_kept = 10;

    Duration usage{};
    std::uint64_t periods = 0;
    std::uint64_t throttled_periods = 0;
    std::uint64_t stalled_periods = 0;
    std::uint64_t starved_periods = 0;
    DurationStats stalls;
    DurationStats freezes;
    Buckets exhausted_after; // by share of the period
    Buckets period_use;      // by share of the quota
    Buckets grant_sizes;     // slices and refills
    Percentiles runnable_at_stall;
    Buckets runnable_buckets;
    std::uint32_t max_runnable = 0;
    std::vector<GrantCounters> by_cpu;
    Attribution attribution;
    std::vector<DatedStall> worst_stalls; // the longest first

    Duration allowance{}; // the CPU time that the limit allowed, over all the time
    Duration active{};    // the periods' lengths
    Percentiles rates;    // in millicores, in each period, or each 100 ms if there is no limit
    // A spike is a run of stalled periods and the one after it.
    Percentiles episode_cpu;
    Percentiles episode_delay;
    bool limit_changed = false;
    bool stalled_over_limits = false; // at a time when a limit below could stall too

    void count_stall(const GroupInfo& group, const Stall& stall);
    void consider(const DatedStall& stall);
    void merge_stalls(const GroupStats& other);
    void merge(const GroupStats& other);
    GrantCounters& on(Cpu cpu);
    [[nodiscard]] GrantCounters grant_counters() const;
    [[nodiscard]] double throttled_share() const {
        return periods > 0 ? static_cast<double>(throttled_periods) / static_cast<double>(periods)
                           : 0;
    }
};

// The kernel's counters for a limit that is shown in another group's row.
struct MergedLimit {
    GroupInfo info;
    std::uint64_t periods = 0;
    std::uint64_t throttled_periods = 0;
    Duration kernel_time{};
};

// How long work took, which only the model knows. What is unfinished counts as the least it can.
struct LatencyStats {
    Percentiles latency;
    Percentiles delay; // the latency without the work itself
    std::uint64_t unfinished = 0;
    Duration backlog{};
};

struct GroupSummary {
    GroupInfo info;
    Duration observed{}; // how much of the stretch the group existed for
    bool removed = false;
    GroupStats stats;
    std::vector<MergedLimit> merged_limits = {};
    std::optional<LatencyStats> latency_stats = {};
};

struct Summary {
    Host host;
    Time start;
    WallTime wall_start;
    Duration duration{};
    Losses lost;
    bool truncated = false;
    std::vector<GroupSummary> groups; // worst first
    std::optional<CommandResult> command;

    [[nodiscard]] bool complete() const { return lost == Losses{} && !truncated; }
};

// Takes out each group that is shown in another's row, and puts the rest worst first. A pod that
// stalled as it started, before it had a container, adds those stalls to the row.
void merge_and_sort(std::vector<GroupSummary>& groups);

// By time stalled, then by use.
bool is_worse(const GroupSummary& one, const GroupSummary& other);

} // namespace ts
