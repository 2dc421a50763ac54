// Defines the input of the simulator: a node, a tree of limits, and the work that arrives in each
// group.
#pragma once

#include "event.hpp"

#include <span>

namespace ts::simulator {

struct Job {
    static constexpr std::uint16_t any_cpu = UINT16_MAX;

    Time arrival;
    Duration work{};
    std::uint16_t cpu = any_cpu; // The job runs on this CPU if the CPU is idle.
    bool divisible = false;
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
};

struct Setup {
    Host host; // If the host's tick is 0, each nanosecond is charged as it is used.
    // The threads may use these CPUs, or all CPUs if the list is empty.
    std::vector<Cpu> cpus;
    Time tick_phase; // This is any time at which a tick occurs.
    bool slices_expire = false;

    // The time from `start` to `begin` is a warm-up, and is not part of the results.
    Time start;
    Time begin;
    Time end;
    Duration unix_offset{};

    std::vector<GroupSetup> groups;
};

// Returns the first time at or after `time` that is a whole number of steps before or after
// `phase`.
inline Time next_aligned_time(Time time, Time phase, Duration step) {
    const Duration past = ((time - phase) % step + step) % step;
    return past == Duration() ? time : time + (step - past);
}

} // namespace ts::simulator
