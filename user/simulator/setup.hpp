// Defines the input of the simulator: a node, a tree of limits, and the work that arrives in each
// group.
#pragma once

#include "event.hpp"

#include <algorithm>
#include <span>

namespace ts::simulator {

// Millions of jobs can be in memory, so their minor times are small. These reach 35 minutes.
using ShortDuration = std::chrono::duration<std::int32_t, std::micro>;

inline ShortDuration to_short_duration(Duration duration) {
    return std::chrono::round<ShortDuration>(
        std::clamp<Duration>(duration, Duration(), ShortDuration::max()));
}

struct Job {
    static constexpr std::uint16_t any_cpu = UINT16_MAX;

    Time arrival;
    Duration work{};
    std::uint16_t cpu = any_cpu; // The job runs on this CPU if the CPU is idle.
    bool divisible = false;
    ShortDuration pause{}; // The job also waits this long for something that needs no CPU.
    ShortDuration gap{};   // Its meaning depends on the Pacing.
};

// The Pacing says when jobs arrive.
enum class Pacing : std::uint8_t {
    open_loop, // Each job arrives at its own time.
    // The first job of each client arrives at its own time. Each later job arrives its `gap` after
    // a job has finished. The clients stop at the last job's own time.
    closed_loop,
    // Jobs with the same time form a step. A step begins when the one before it has finished, and
    // has lasted for its `gap`. The simulation ends with the last step.
    steps,
    repeated_steps, // The same, but the steps start again after the last one.
};

struct LimitChange {
    Time time;
    Limit limit;
};

// A GroupSetup describes one cgroup. Its jobs wait in one queue for a pool of threads.
struct GroupSetup {
    GroupId id = 0;
    Identity identity;
    Limit limit;
    std::vector<LimitChange> changes = {};
    // This is any time at which the group's period timer would fire.
    Time refill_phase = {};
    // This is the index of the parent group, which must come before this group.
    std::optional<std::size_t> parent = {};

    std::span<const Job> jobs = {}; // The jobs are sorted by arrival time.
    std::uint32_t threads = 0;
    std::uint32_t pieces = 1; // A divisible job is split into this many pieces.
    bool use_job_cpus = true; // If this is false, Job::cpu is ignored.
    Pacing pacing = Pacing::open_loop;
    std::uint32_t clients = 0;
    // These jobs always arrive at their own times, and have no results.
    std::span<const Job> background = {};
    double work_scale = 1; // The work of every job is multiplied by this.
};

struct Setup {
    Host host; // If the host's tick is 0, each nanosecond is charged as it is used.
    // The threads may use these CPUs, or all CPUs if the list is empty.
    std::vector<Cpu> cpus;
    Time tick_phase; // This is any time at which a tick occurs.
    bool slices_expire = false;

    Time start;
    Time end;
    Duration unix_offset{};

    std::vector<GroupSetup> groups;
    // The simulation throws an Error if it needs more steps than this.
    std::uint64_t max_steps = UINT64_MAX;
};

// Returns the first time at or after `time` that is a whole number of steps before or after
// `phase`.
inline Time next_aligned_time(Time time, Time phase, Duration step) {
    const Duration past = ((time - phase) % step + step) % step;
    return past == Duration() ? time : time + (step - past);
}

} // namespace ts::simulator
