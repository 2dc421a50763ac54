// What the model is given: a node, a tree of limits, and the work that comes to each.
#pragma once

#include "event.hpp"

#include <span>

namespace ts::simulator {

struct Job {
    static constexpr std::uint16_t any_cpu = UINT16_MAX;

    Time arrival;
    Duration work{};
    std::uint16_t cpu = any_cpu; // where it runs, if that is free
    bool divisible = false;
};

struct LimitChange {
    Time time;
    Limit limit;
};

// A cgroup. Its jobs wait in one line for a pool of threads.
struct GroupSetup {
    GroupId id = 0;
    Identity identity;
    Limit limit;
    std::vector<LimitChange> changes = {};
    Time refill_phase = {};                 // any moment at which its timer would fire
    std::optional<std::size_t> parent = {}; // which comes before it

    std::span<const Job> jobs = {}; // by arrival
    std::uint32_t threads = 0;
    std::uint32_t pieces = 1; // that a divisible job is cut into
    bool keeps_cpus = true;   // else each job's CPU is passed over
};

struct Setup {
    Host host;             // a tick of 0 charges each nanosecond as it is used
    std::vector<Cpu> cpus; // those that the threads may use; with none, all
    Time tick_phase;       // any moment at which there is one
    bool slices_expire = false;

    // What comes before `begin` only sets the scene.
    Time start;
    Time begin;
    Time end;
    Duration unix_offset{};

    std::vector<GroupSetup> tenants;
};

// The first of `any`, and of every `step` before and after it, that is not before `time`.
inline Time next_in_step(Time time, Time any, Duration step) {
    const Duration past = ((time - any) % step + step) % step;
    return past == Duration() ? time : time + (step - past);
}

} // namespace ts::simulator
