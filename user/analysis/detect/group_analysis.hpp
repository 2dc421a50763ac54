// A GroupAnalysis finds the throttles, stalls, freezes, episodes and periods in one group's events.
#pragma once

#include "analysis/detect/periods.hpp"
#include "analysis/detect/sample_sorter.hpp"
#include "analysis/detect/stalls.hpp"

namespace ts {

class GroupAnalysis {
public:
    GroupAnalysis(const GroupState& state, Time time, ListenerRef listener, const Host& host);
    GroupAnalysis(const GroupAnalysis&) = delete;
    GroupAnalysis& operator=(const GroupAnalysis&) = delete;
    ~GroupAnalysis() = default;

    void apply(Time time, const event::Renamed& renamed);
    void apply(Time time, const event::LimitSet& set);
    void apply(Time time, const event::TimerFired& timer);
    void apply(Time time, const event::CpuTime& cpu_time);
    void apply(Time time, const event::Granted& granted);
    void apply(Time time, const event::Throttled& throttled);
    void apply(Time time, const event::Unthrottled& unthrottled);
    void apply(Time time, const event::Runnable& runnable);
    void apply(Time time, const event::Waiting& waiting);
    void apply(Time time, const event::Switched& switched);
    void apply(Time time, const event::Request& request) { episodes_.add_request(time, request); }
    void apply(Time time, const event::Sample& sample) { samples_.add(time, sample); }

    // Ends everything that is open, and marks it as truncated.
    void interrupt(Time time);
    // Restores the state from a snapshot after an interruption. Returns false if there was no
    // interruption.
    bool restore_from_snapshot(Time time, const GroupState& state);
    // Reports the group to a new listener. Everything that is open restarts at `time`, and is
    // marked as truncated.
    void begin(Time time);
    // Counts this group's stalls in `row` from now on. If `row` is null, the group reports its own
    // stalls again.
    void merge_into(GroupAnalysis* row, LimitIndex limit_index, Time time, bool row_is_removed);
    // Call this before the group leaves its row, if the row's threads did not cause the open stall.
    // The whole stall then counts for this group.
    void take_back_stall(Time time);
    void set_sandbox(Sandbox sandbox, Time time);
    void set_related(bool has_merged_limit, bool has_limits_below) {
        info_.has_merged_limit = has_merged_limit;
        info_.has_limits_below = has_limits_below;
    }
    void report_open(Time now) const { stalls_.report_open(now); }

    void flush_samples() { samples_.flush(own_period_has_stalled()); }
    [[nodiscard]] std::size_t held_frames() const { return samples_.held_frames(); }

    [[nodiscard]] bool period_has_stalled() const {
        return periods_.has_stalled() || stalls_.is_stalled_by(0);
    }
    [[nodiscard]] bool is_stalled_by_own_limit() const { return stalls_.is_stalled_by(0); }
    // Returns whether the group has taken any quota since it was first seen, or just before that.
    [[nodiscard]] bool has_run() const { return has_run_; }
    [[nodiscard]] Duration cpu_time() const { return cpu_time_; }
    [[nodiscard]] const GroupInfo& info() const { return info_; }

private:
    std::optional<Throttle>& throttle_on(Cpu cpu);
    void restore_queues(Time time, const GroupState& state);
    [[nodiscard]] bool own_period_has_stalled() const {
        return periods_.has_stalled_by_own_limit() || is_stalled_by_own_limit();
    }
    void end_period_of_samples();
    void stop_sorting_for_row();

    GroupInfo info_;
    ListenerRef listener_;
    EpisodeFinder episodes_;
    StallFinder stalls_;
    PeriodFinder periods_;
    SampleSorter samples_{info_, listener_};
    std::vector<std::optional<Throttle>> throttles_; // These are the open throttles, by CPU.
    GroupAnalysis* row_ = nullptr;
    LimitIndex limit_index_ = 0; // This is the index of this group's limit in `row_`.
    bool interrupted_ = false;
    bool has_run_;
    Duration cpu_time_{};
};

} // namespace ts
