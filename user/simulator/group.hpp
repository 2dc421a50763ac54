// One tenant as it runs: its controller, its line of jobs, and what has been told of it.
#pragma once

#include "simulator/bandwidth.hpp"

#include <deque>

namespace ts::simulator {

struct Group;

struct Worker {
    std::shared_ptr<const Thread> thread;
    std::vector<Group*> chain;     // its own group, and then those above
    std::vector<UsageTimes> times; // in each of those, since they were last told
    Cpu cpu = 0;                   // where it is, or last was
    Job job;
    Duration left{};
};

struct Group {
    struct OnCpu {
        std::uint32_t threads = 0; // its own and those below
        std::uint32_t told_waiting = 0;
        bool occupied = false; // by a thread that no limit below holds back
    };

    Group(const Setup& setup, const GroupSetup& described, EventSink& events);

    [[nodiscard]] Time next_arrival() const {
        return arrived < tenant.jobs.size() ? tenant.jobs[arrived].arrival : Time::max();
    }
    [[nodiscard]] Time next_change() const {
        return changes_made < tenant.changes.size() ? tenant.changes[changes_made].time
                                                    : Time::max();
    }
    // The one that has waited longest, of those that have arrived by now.
    std::optional<Job> take_job(Time now);

    // Once all that happens at this moment has, on these CPUs.
    void tell_changes(Time now, const std::vector<Cpu>& changed);
    void tell_usage(Time now);
    [[nodiscard]] GroupState state() const;

    const GroupSetup& tenant;
    EventSink& sink;
    Bandwidth bandwidth;
    std::vector<OnCpu> cpus;
    event::Runnable runnable;
    std::optional<event::Runnable> told_runnable;
    Duration used{};

    std::vector<std::pair<Worker*, std::size_t>>
        spenders; // each with this one's place in its chain
    std::deque<Worker*> idle;
    std::size_t arrived = 0; // jobs, that a thread has taken
    std::uint32_t pieces_taken = 0;
    std::size_t changes_made = 0;
};

} // namespace ts::simulator
