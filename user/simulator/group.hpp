// Holds the state of one simulated group: its bandwidth controller, its queue of jobs, and the
// values that it last emitted.
#pragma once

#include "simulator/bandwidth.hpp"
#include "simulator/job_queue.hpp"

#include <deque>

namespace ts::simulator {

struct Group;

struct Worker {
    std::shared_ptr<const Thread> thread;
    // The worker's own group comes first, and then its ancestors.
    std::vector<Group*> hierarchy;
    // This holds the times in each of those groups since they were last emitted.
    std::vector<UsageTimes> times;
    Cpu cpu = 0; // The worker is on this CPU, or was last on it.
    Task task;
    Duration left{};
};

struct Group {
    struct PerCpu {
        std::uint32_t threads = 0; // This includes the threads of descendants.
        std::uint32_t last_emitted_waiting = 0;
        // The queue has a thread that no descendant's limit throttles.
        bool occupied = false;
    };

    Group(const Setup& setup, const GroupSetup& group_setup, EventSink& events);

    [[nodiscard]] Time next_change() const {
        return changes_made < config.changes.size() ? config.changes[changes_made].time
                                                    : Time::max();
    }

    // Emits the changes on these CPUs. Call it after everything that happens at `now` is done.
    void emit_changes(Time now, const std::vector<Cpu>& changed);
    void emit_usage(Time now);
    [[nodiscard]] GroupState state() const;

    const GroupSetup& config;
    EventSink& sink;
    Bandwidth bandwidth;
    std::vector<PerCpu> cpus;
    event::Runnable runnable;
    std::optional<event::Runnable> last_emitted_runnable;
    Duration used{};

    // These are the workers of this group and its descendants, each with the index of this group in
    // the worker's hierarchy.
    std::vector<std::pair<Worker*, std::size_t>> workers;
    std::deque<Worker*> idle;
    JobQueue jobs;
    std::size_t changes_made = 0;
};

} // namespace ts::simulator
