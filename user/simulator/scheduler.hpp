// Models the scheduler: which CPU each thread goes to, which thread runs, and when the run queues
// are charged for that.
#pragma once

#include "simulator/group.hpp"

#include <functional>

namespace ts::simulator {

class Scheduler {
public:
    // This function is called when a thread finishes its job. It gives the thread the next job, and
    // returns false if there is none.
    using OnFinish = std::function<bool(Worker&)>;

    Scheduler(const Setup& setup, std::deque<Group>& groups, OnFinish on_finish);

    [[nodiscard]] Time due() const;
    void run_to(Time now);

    // Puts a thread that has a job on a CPU.
    void wake(Time now, Worker& worker);
    // Charges the CPU and picks its next thread. Call it after a timer has unthrottled a queue on
    // that CPU or expired its slice.
    void reschedule(Time now, Cpu cpu);
    // Updates the threads' times to `now`. If `charging` is true, it also updates the balances.
    void update_times(Time now, bool charging);
    // Moves threads that wait for a CPU to idle CPUs, and then emits what has changed at `now`.
    void finish_step(Time now);

    [[nodiscard]] std::vector<const Worker*> busy_workers() const;

private:
    struct Core {
        std::vector<Worker*> threads; // The first thread that is not throttled runs.
        Worker* running = nullptr;
        std::uint32_t ready = 0; // This counts the threads that are not throttled.
        Time accounted_to;
        Time charged_to;
        Time time_slice_end;
        std::uint64_t pick_number = 0;
        bool changed = false;
    };

    void account(Time now, Cpu cpu);
    void charge(Time now, Cpu cpu);
    void add(Time now, Cpu cpu, Worker& worker);
    void remove(Cpu cpu, Worker& worker);
    void update_queues(Time now, Cpu cpu);
    void pick(Time now, Cpu cpu);
    void switch_to(Time now, Cpu cpu, Worker* next);
    void balance(Time now);
    [[nodiscard]] Cpu select_cpu(const Worker& worker) const;
    [[nodiscard]] Time round_up_to_tick(Time time) const;
    void emit_switch(Time now, const Worker& worker, SwitchKind kind) const;

    const Setup& setup_;
    std::deque<Group>& groups_;
    OnFinish on_finish_;
    std::vector<Cpu> usable_;
    std::vector<Core> cores_;
    std::vector<Time> due_;
    std::vector<Cpu> changed_;
    std::vector<Cpu> due_cpus_;
    std::uint64_t picks_ = 0;
    std::vector<std::uint32_t> unthrottled_below_;
    std::uint32_t overloaded_cores_ = 0; // This counts the cores with more than one ready thread.
};

} // namespace ts::simulator
