// A PeriodFinder follows one group's periods. For each, it finds the budget, the usage, and whether
// and why the period stalled.
#pragma once

#include "analysis/detect/listener.hpp"

namespace ts {

class PeriodFinder {
public:
    // Unless the timer is idle, the first period has already begun.
    PeriodFinder(const GroupInfo& group, ListenerRef listener, const GroupState& state);

    void grant(const Grant& grant);
    void add_usage(Duration cpu_time) { period_.used += cpu_time; }
    void record_runnable(std::uint32_t threads);
    void throttle(Time time) { mark_exhausted(time); }
    void begin_wait(bool in_open_stall);
    void end_stall(Time time);
    // Marks the period as exhausted, because a limit that is merged into this group has begun a
    // stall.
    void stall_by_merged_limit() { period_.kind = PeriodKind::exhausted; }

    // `was_limited` says whether the group had a quota before this write.
    void write_limit(Time time, Duration pool, bool was_limited);
    void end_period(Time time, const event::TimerFired& timer, bool stall_is_open);
    void interrupt();

    [[nodiscard]] bool has_stalled() const { return stalled_ || period_.kind != PeriodKind::ok; }
    [[nodiscard]] bool has_stalled_by_own_limit() const { return stalled_; }
    [[nodiscard]] Duration pool() const {
        return std::max(Duration(), period_.budget - period_.granted + period_.returned);
    }

private:
    void mark_exhausted(Time time);
    void begin(Duration budget, Duration debt);

    const GroupInfo& group_;
    ListenerRef listener_;
    Period period_;
    // This is empty if the timer was idle, or if its firing was not seen.
    std::optional<Time> began_;
    std::optional<Time> exhausted_at_;
    bool stalled_ = false;
};

} // namespace ts
