// Threads on CPUs: where each goes, which one runs, and when its queues are charged for that.
#pragma once

#include "simulator/group.hpp"

#include <functional>

namespace ts::simulator {

class Scheduler {
public:
    // Is asked as a thread finishes its job, and gives it the next if there is one.
    using OnFinish = std::function<bool(Worker&)>;

    Scheduler(const Setup& setup, std::deque<Group>& groups, OnFinish on_finish);

    [[nodiscard]] Time due() const;
    void run_to(Time now);

    // Puts a thread that has a job on a CPU.
    void wake(Time now, Worker& worker);
    // After a timer has released or expired a queue there.
    void reconsider(Time now, Cpu cpu);
    // Brings the threads' times up to now. With `charging`, the balances too.
    void catch_up(Time now, bool charging);
    // Moves queued threads to idle CPUs, and then tells what this moment has changed.
    void end_moment(Time now);

    [[nodiscard]] std::vector<const Worker*> at_work() const;

private:
    struct Core {
        std::vector<Worker*> threads; // the first that no limit holds is the one that runs
        Worker* running = nullptr;
        std::uint32_t ready = 0; // how many no limit holds
        Time accounted_to;
        Time charged_to;
        Time turn_ends;
        std::uint64_t pick_number = 0;
        bool changed = false;
    };

    void account(Time now, Cpu cpu);
    void charge(Time now, Cpu cpu);
    void add(Time now, Cpu cpu, Worker& worker);
    void remove(Cpu cpu, Worker& worker);
    void update_queues(Time now, Cpu cpu);
    void pick(Time now, Cpu cpu);
    void hand_over(Time now, Cpu cpu, Worker* next);
    void balance(Time now);
    [[nodiscard]] Cpu place(const Worker& worker) const;
    [[nodiscard]] Time on_a_tick(Time time) const;
    void tell_switch(Time now, const Worker& worker, SwitchKind kind) const;

    const Setup& setup_;
    std::deque<Group>& groups_;
    OnFinish on_finish_;
    std::vector<Cpu> usable_;
    std::vector<Core> cores_;
    std::vector<Time> due_;
    std::vector<Cpu> changed_;
    std::vector<Cpu> racing_;
    std::uint64_t picks_ = 0;
    std::vector<std::uint32_t> free_below_;
    std::uint32_t crowded_ = 0; // cores with more than one thread ready
};

} // namespace ts::simulator
