// A Summary holds the figures for one interval, or for the whole trace.
#pragma once

#include "analysis/detect/results.hpp"
#include "analysis/profile/profile.hpp"
#include "analysis/requests/request_stats.hpp"
#include "analysis/summary/attribution.hpp"
#include "analysis/summary/histogram.hpp"
#include "domain/caveats.hpp"

namespace ts {

// DurationStats describes a group's stalls, or its freezes.
struct DurationStats {
    Duration total{};    // This counts only the time within the summary's range.
    Percentiles lengths; // These are whole lengths, which can include time before the range.
    Buckets buckets;
    std::uint64_t open = 0; // This many of those counted have not ended.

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
    std::size_t number = 0; // This is its rank among all the summary's stalls, starting at 1.
};

struct DatedEpisode {
    Episode episode;
    WallTime wall_start;
};

struct GroupStats {
    static constexpr std::size_t max_worst_episodes = 10;
    static constexpr std::size_t max_worst_stalls = 10;

    Duration usage{};
    std::uint64_t periods = 0;
    std::uint64_t throttled_periods = 0;
    std::uint64_t stalled_periods = 0;
    std::uint64_t starved_periods = 0;
    DurationStats stalls;
    DurationStats freezes;
    Buckets exhausted_after; // The buckets are shares of the period.
    Buckets period_use;      // The buckets are shares of the quota.
    Buckets grant_sizes;     // This counts slices and refills.
    Percentiles runnable_at_stall;
    Buckets runnable_buckets;
    std::uint32_t max_runnable = 0;
    std::vector<GrantCounters> by_cpu;
    Attribution attribution;
    std::vector<DatedStall> worst_stalls;     // The longest comes first.
    std::vector<DatedEpisode> worst_episodes; // The one with the most time stalled comes first.
    Duration in_episodes{};
    RequestStats requests;

    Duration allowance{}; // This is the CPU time that the limit allowed over the whole range.
    Duration active{};    // This is the sum of the periods' lengths.
    // These are the millicores used in each period, or in each 100 ms if there is no limit. Periods
    // that are shorter than ten ticks are taken together.
    Percentiles rates;
    // A peak of load consists of consecutive stalled periods and the period after them.
    Percentiles peak_cpu;
    Percentiles peak_delay;
    // This is the time stalled in runs of stalled periods that are long enough for saturation.
    Duration stalled_in_long_runs{};
    Duration stalled_in_longest_run{}; // This is 0 if that run is short.
    // If the limit changed, this much of the usage and of the stalls came before the last change.
    std::optional<UsageTimes> before_limit_change;
    // The group stalled while a limit below it could stall too.
    bool stalled_with_limits_below = false;
    // For a part of the time, the node used a scheduler whose stalls and usage cannot be seen.
    bool hidden_by_scheduler = false;

    // Returns whether enough happened under an earlier limit to affect the figures. A limit is
    // often set with several writes, or changed while the group starts.
    [[nodiscard]] bool limit_changed() const;
    void mark_limit_change() { before_limit_change = {.cpu = usage, .stalled = stalls.total}; }

    void count_stall(const GroupInfo& group, const Stall& stall);
    void keep_if_worst(const DatedStall& stall);
    void keep_if_worst(const DatedEpisode& episode);
    // Adds a request that was reported late to the episodes that it overlapped.
    void count_in_episodes(const Request& request);
    void merge_stalls(const GroupStats& other);
    void merge(const GroupStats& other);
    GrantCounters& counters_on(Cpu cpu);
    [[nodiscard]] GrantCounters grant_counters() const;
    [[nodiscard]] double throttled_share() const {
        return periods > 0 ? static_cast<double>(throttled_periods) / static_cast<double>(periods)
                           : 0;
    }
};

// A MergedLimit holds the kernel's counters for a limit that is shown in another group's row.
struct MergedLimit {
    GroupInfo info;
    std::uint64_t periods = 0;
    std::uint64_t throttled_periods = 0;
    Duration kernel_time{};
};

// LatencyStats says how long jobs took, which only the simulator knows. An unfinished job counts
// with the shortest latency that it could still have.
struct LatencyStats {
    // This says what the jobs are, as in `cpu_bursts`. docs/json.md lists the values.
    std::string_view source = "model";
    Percentiles latency;
    Percentiles delay; // The delay is the latency minus the job's own CPU time and pause.
    std::uint64_t count = 0;
    std::uint64_t unfinished = 0;
    Duration backlog{};

    void merge(const LatencyStats& other);
};

struct GroupSummary {
    GroupInfo info;
    Duration observed{}; // The group existed for this much of the summary's range.
    bool removed = false;
    GroupStats stats;
    std::vector<MergedLimit> merged_limits = {};
    std::optional<LatencyStats> latency_stats = {};
    bool has_other_limits = false; // It combines groups whose limits differ.
    // Only a total of one group has a profile, and only if it has samples.
    std::shared_ptr<Profile> profile = {};

    [[nodiscard]] bool had_other_limits() const {
        return has_other_limits || stats.limit_changed();
    }
};

struct Summary {
    Host host;
    Time start;
    WallTime wall_start;
    Duration duration{};
    Losses lost;
    bool truncated = false;
    std::vector<GroupSummary> groups; // The worst comes first.
    std::optional<CommandResult> command;
    std::uint64_t lost_samples = 0;

    [[nodiscard]] bool complete() const {
        return lost == Losses{} && !truncated && !hides_stalls(host.caveats);
    }
};

// Removes each group that is shown in another group's row, and sorts the rest worst first. If a pod
// stalled before it had a container, those stalls are added to the container's row.
void merge_and_sort(std::vector<GroupSummary>& groups);

// Compares by time stalled, and then by usage.
bool is_worse(const GroupSummary& one, const GroupSummary& other);

} // namespace ts
