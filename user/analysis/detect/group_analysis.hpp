// One group's events, turned into findings.
#pragma once

#include "analysis/detect/periods.hpp"
#include "analysis/detect/stalls.hpp"

namespace ts {

class GroupAnalysis {
public:
    GroupAnalysis(const GroupState& state, Time time, ListenerRef listener);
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

    // Ends what is open as cut.
    void interrupt(Time time);
    // Takes from a snapshot what an interruption has hidden. False if there was none.
    bool catch_up(Time time, const GroupState& state);
    // Tells a new listener of the group, and has what is open begin here, as cut.
    void begin(Time time);
    // Has `row` cover this group's stalls from now on; with none, it has its own again.
    void merge_into(GroupAnalysis* row, LimitIndex limit_index, Time time, bool row_is_leaving);
    void set_related(bool has_merged_limit, bool has_limits_below) {
        info_.has_merged_limit = has_merged_limit;
        info_.has_limits_below = has_limits_below;
    }
    void report_open(Time now) const { stalls_.report_open(now); }

    [[nodiscard]] bool period_has_stalled() const {
        return periods_.has_stalled() || stalls_.is_held_by(0);
    }
    [[nodiscard]] const GroupInfo& info() const { return info_; }

private:
    std::optional<Throttle>& throttle_on(Cpu cpu);
    void adopt_queues(Time time, const GroupState& state);

    GroupInfo info_;
    ListenerRef listener_;
    StallFinder stalls_;
    PeriodFinder periods_;
    std::vector<std::optional<Throttle>> throttles_; // the open ones, by CPU
    GroupAnalysis* row_ = nullptr;
    LimitIndex limit_index_ = 0; // in that
    bool interrupted_ = false;
};

} // namespace ts
