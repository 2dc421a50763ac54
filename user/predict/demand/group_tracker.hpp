// A GroupTracker collects the demand of one group from the group's events.
#pragma once

#include "predict/demand/busy_runs.hpp"
#include "predict/demand/from_grants.hpp"
#include "predict/demand/from_switches.hpp"
#include "predict/demand/sampler.hpp"

namespace ts {

class GroupTracker {
public:
    GroupTracker(const GroupState& state, Time time, const Host& host, std::size_t budget);
    GroupTracker(const GroupTracker&) = delete;
    GroupTracker& operator=(const GroupTracker&) = delete;
    ~GroupTracker() = default;

    void apply(Time /*time*/, const event::Renamed& renamed) {
        demand_.identity = *renamed.identity;
    }
    void apply(Time time, const event::LimitSet& set);
    void apply(Time time, const event::TimerFired& timer);
    void apply(Time time, const event::Granted& granted);
    void apply(Time time, const event::Throttled& throttled);
    void apply(Time time, const event::Switched& switched);
    void apply(Time time, const event::Runnable& runnable);
    void apply(Time time, const event::CpuTime& cpu_time);
    void apply(Time time, const event::Usage& usage);
    void apply(Time time, const event::Request& request);
    template <typename Other> void apply(Time /*time*/, const Other& /*other*/) {}
    // `limit` is the group itself, or a group above it.
    void set_waiting(Time time, GroupId limit, const event::Waiting& waiting);

    // Forgets what happened before this time.
    void restart(Time time, std::size_t budget);
    // Ends all that is open, because events were lost or the group has ended.
    void interrupt(Time time);
    void finish(Time time, bool is_removed);

    [[nodiscard]] const std::string& path() const { return demand_.identity.path; }
    [[nodiscard]] bool has_limit() const { return demand_.limit().quota.has_value(); }
    [[nodiscard]] Duration stalled() const { return stalled_; }
    Sampler& sampler() { return sampler_; }
    // Returns the demand up to `time`, or up to the group's end. More events may follow.
    Demand demand_until(Time time);

private:
    FromGrants& grants_on(Cpu cpu);
    void take_reading(Time time);
    void update_stall(Time time);
    void end_if_open(std::optional<Time>& since, Time time, std::vector<Interval> Activity::*list);
    void cut_open_intervals(Time time);
    void cut_bursts(Time time, Duration min_age);
    void store_bursts();

    const Host& host_;
    Demand demand_;
    Sampler sampler_;
    BusyRunFinder busy_runs_;
    bool has_finished_ = false;

    CpuBursts new_bursts_;
    FromSwitches switches_;
    std::vector<std::unique_ptr<FromGrants>> grants_by_cpu_;
    std::vector<bool> used_cpus_;
    Duration unread_cpu_{};
    Time read_at_;
    Time previous_read_at_;

    std::vector<std::pair<GroupId, Cpu>> waiting_;
    std::uint32_t running_ = 0;
    std::optional<Time> stalled_since_;
    std::optional<Time> frozen_since_;
    Duration stalled_{};
    Duration stalled_when_read_{};
};

} // namespace ts
