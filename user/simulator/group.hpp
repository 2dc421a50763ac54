// Holds the state of one simulated group: its bandwidth controller, its queue of jobs, and the
// values that it last emitted.
#pragma once

#include "simulator/bandwidth.hpp"

#include <deque>

namespace ts::simulator {

struct Group;

struct Worker {
    std::shared_ptr<const Thread> thread;
    // The worker's own group comes first, and then its ancestors.
    std::vector<Group*> chain;
    // This holds the times in each of those groups since they were last emitted.
    std::vector<UsageTimes> times;
    Cpu cpu = 0; // The worker is on this CPU, or was last on it.
    Job job;
    Duration left{};
};

struct Group {
    struct OnCpu {
        std::uint32_t threads = 0; // This includes the threads of descendants.
        std::uint32_t told_waiting = 0;
        // The queue has a thread that no descendant's limit throttles.
        bool occupied = false;
    };

    Group(const Setup& setup, const GroupSetup& described, EventSink& events);

    [[nodiscard]] Time next_arrival() const {
        return arrived < tenant.jobs.size() ? tenant.jobs[arrived].arrival : Time::max();
    }
    [[nodiscard]] Time next_change() const {
        return changes_made < tenant.changes.size() ? tenant.changes[changes_made].time
                                                    : Time::max();
    }
    // Returns the job that has waited longest, among those that have arrived by `now`.
    std::optional<Job> take_job(Time now);

    // Emits the changes on these CPUs. Call it after everything that happens at `now` is done.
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

    // These are the workers of this group and its descendants, each with the index of this group in
    // the worker's hierarchy.
    std::vector<std::pair<Worker*, std::size_t>> spenders;
    std::deque<Worker*> idle;
    std::size_t arrived = 0; // This counts the jobs that threads have taken.
    std::uint32_t pieces_taken = 0;
    std::size_t changes_made = 0;
};

} // namespace ts::simulator
