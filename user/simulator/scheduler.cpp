#include "simulator/scheduler.hpp"

#include <algorithm>
#include <numeric>

namespace ts::simulator {
namespace {

using namespace std::chrono_literals;

// This is the kernel's base_slice_ns on a node with eight CPUs or more.
constexpr Duration time_slice = 3ms;

bool is_throttled(const Worker& worker, Cpu cpu) {
    return std::ranges::any_of(
        worker.hierarchy, [&](const Group* group) { return group->bandwidth.is_throttled(cpu); });
}

} // namespace

Scheduler::Scheduler(const Setup& setup, std::deque<Group>& groups, OnFinish on_finish)
    : setup_(setup), groups_(groups), on_finish_(std::move(on_finish)), usable_(setup.cpus),
      cores_(setup.host.cpus), due_(setup.host.cpus, Time::max()),
      unthrottled_below_(setup.groups.size()) {
    if (usable_.empty()) {
        usable_.resize(setup.host.cpus);
        std::iota(usable_.begin(), usable_.end(), 0);
    }
}

Time Scheduler::due() const {
    return std::ranges::min(due_);
}

Time Scheduler::round_up_to_tick(Time time) const {
    return setup_.host.tick == Duration()
               ? time
               : next_aligned_time(time, setup_.tick_phase, setup_.host.tick);
}

void Scheduler::emit_switch(Time now, const Worker& worker, SwitchKind kind) const {
    if (!setup_.host.switches)
        return;
    for (const Group* group : worker.hierarchy)
        group->sink.accept(
            {now, group->config.id, event::Switched{worker.thread, worker.cpu, kind}});
}

void Scheduler::account(Time now, Cpu cpu) {
    Core& core = cores_[cpu];
    const Duration elapsed = now - std::exchange(core.accounted_to, now);
    if (elapsed == Duration())
        return;
    for (Worker* worker : core.threads) {
        const bool runs = worker == core.running;
        const bool throttled = !runs && is_throttled(*worker, cpu);
        worker->left -= runs ? elapsed : Duration();
        for (std::size_t level = 0; level < worker->hierarchy.size(); ++level) {
            Group& group = *worker->hierarchy[level];
            UsageTimes& times = worker->times[level];
            group.used += runs ? elapsed : Duration();
            (runs                                ? times.cpu
             : group.bandwidth.is_throttled(cpu) ? times.stalled
             : throttled                         ? times.other_limit_wait
                                                 : times.run_queue_wait) += elapsed;
        }
    }
}

// The kernel charges on every tick, but only a tick that empties a balance has any effect.
void Scheduler::charge(Time now, Cpu cpu) {
    account(now, cpu);
    Core& core = cores_[cpu];
    const Duration used = now - std::exchange(core.charged_to, now);
    if (core.running == nullptr || used == Duration())
        return;
    for (Group* group : core.running->hierarchy)
        group->bandwidth.charge(now, cpu, used);
}

void Scheduler::update_times(Time now, bool charging) {
    for (const Cpu cpu : usable_) {
        if (charging && cores_[cpu].running != nullptr)
            reschedule(now, cpu);
        else
            account(now, cpu);
    }
}

void Scheduler::reschedule(Time now, Cpu cpu) {
    charge(now, cpu);
    pick(now, cpu);
}

void Scheduler::add(Time now, Cpu cpu, Worker& worker) {
    charge(now, cpu);
    worker.cpu = cpu;
    cores_[cpu].threads.push_back(&worker);
    for (Group* group : worker.hierarchy) {
        ++group->cpus[cpu].threads;
        ++group->runnable.threads;
    }
}

void Scheduler::remove(Cpu cpu, Worker& worker) {
    std::erase(cores_[cpu].threads, &worker);
    for (Group* group : worker.hierarchy) {
        --group->cpus[cpu].threads;
        --group->runnable.threads;
    }
}

// A throttled queue is removed from its parent's queue, which may leave the parent's queue empty.
void Scheduler::update_queues(Time now, Cpu cpu) {
    for (std::size_t index = unthrottled_below_.size(); index-- > 0;) {
        Group& group = groups_[index];
        Group::PerCpu& per_cpu = group.cpus[cpu];
        const std::uint32_t unthrottled = std::exchange(unthrottled_below_[index], 0) +
                                          (group.config.threads > 0 ? per_cpu.threads : 0);
        const bool was_occupied = std::exchange(per_cpu.occupied, unthrottled > 0);
        if (unthrottled > 0 && (!was_occupied || setup_.host.tick == Duration()))
            group.bandwidth.enqueue(now, cpu);
        else if (unthrottled == 0 && was_occupied)
            group.bandwidth.dequeue(now, cpu);
        if (group.config.parent && !group.bandwidth.is_throttled(cpu))
            unthrottled_below_[*group.config.parent] += unthrottled;
    }
}

void Scheduler::switch_to(Time now, Cpu cpu, Worker* next) {
    Core& core = cores_[cpu];
    if (const Worker* previous = std::exchange(core.running, next)) {
        for (Group* group : previous->hierarchy)
            --group->runnable.running;
        emit_switch(now, *previous,
                    previous->left > Duration() ? SwitchKind::preempted : SwitchKind::slept);
    }
    if (next != nullptr) {
        for (Group* group : next->hierarchy)
            ++group->runnable.running;
        emit_switch(now, *next, SwitchKind::ran);
        core.time_slice_end = now + time_slice;
    }
}

void Scheduler::pick(Time now, Cpu cpu) {
    Core& core = cores_[cpu];
    if (!std::exchange(core.changed, true))
        changed_.push_back(cpu);
    core.pick_number = ++picks_;
    update_queues(now, cpu);

    Worker* next = nullptr;
    std::uint32_t ready = 0;
    for (Worker* worker : core.threads) {
        if (!is_throttled(*worker, cpu) && ready++ == 0)
            next = worker;
    }
    overloaded_cores_ += static_cast<std::uint32_t>(ready > 1) -
                         static_cast<std::uint32_t>(std::exchange(core.ready, ready) > 1);
    if (next != core.running)
        switch_to(now, cpu, next);

    Time& due = due_[cpu] = Time::max();
    if (next == nullptr)
        return;
    due = now + next->left;
    Time limit = ready > 1 ? core.time_slice_end : due;
    for (const Group* group : next->hierarchy) {
        if (group->bandwidth.is_limited())
            limit = std::min(limit, now + group->bandwidth.balance(cpu));
    }
    if (limit < due)
        due = std::min(due, round_up_to_tick(std::max(limit, now + 1ns)));
}

void Scheduler::run_to(Time now) {
    // CPUs that compete for the last runtime in a pool take turns to go first, so that the same CPU
    // does not always win.
    due_cpus_.clear();
    for (Cpu cpu = 0; cpu < due_.size(); ++cpu) {
        if (due_[cpu] <= now)
            due_cpus_.push_back(cpu);
    }
    std::ranges::sort(due_cpus_, {}, [&](Cpu cpu) { return cores_[cpu].pick_number; });
    for (const Cpu cpu : due_cpus_) {
        charge(now, cpu);
        Core& core = cores_[cpu];
        Worker& worker = *core.running;
        if (worker.left <= Duration() && !on_finish_(worker)) {
            remove(cpu, worker);
        } else if (now >= core.time_slice_end) {
            const auto position = std::ranges::find(core.threads, &worker);
            std::rotate(position, position + 1, core.threads.end());
            core.time_slice_end = now + time_slice;
        }
        pick(now, cpu);
    }
}

Cpu Scheduler::select_cpu(const Worker& worker) const {
    const auto load = [&](Cpu cpu) { return cores_[cpu].threads.size(); };
    const Cpu recorded = worker.task.cpu;
    if (worker.hierarchy[0]->config.use_job_cpus && recorded < cores_.size() && load(recorded) == 0)
        return recorded;
    if (load(worker.cpu) == 0)
        return worker.cpu;
    const Cpu least_loaded = std::ranges::min(usable_, {}, load);
    return load(least_loaded) < load(worker.cpu) ? least_loaded : worker.cpu;
}

void Scheduler::wake(Time now, Worker& worker) {
    add(now, select_cpu(worker), worker);
    emit_switch(now, worker, SwitchKind::woke);
    pick(now, worker.cpu);
}

// The kernel never moves a thread from or to a throttled queue.
void Scheduler::balance(Time now) {
    for (auto to = usable_.begin(); to != usable_.end() && overloaded_cores_ > 0; ++to) {
        if (cores_[*to].ready > 0)
            continue;
        const Cpu from = std::ranges::max(usable_, {}, [&](Cpu cpu) { return cores_[cpu].ready; });
        const Core& core = cores_[from];
        const auto movable = std::ranges::find_if(core.threads, [&](const Worker* worker) {
            return worker != core.running && !is_throttled(*worker, from) &&
                   !is_throttled(*worker, *to);
        });
        if (movable == core.threads.end())
            continue;
        Worker& worker = **movable;
        charge(now, from);
        remove(from, worker);
        pick(now, from);
        add(now, *to, worker);
        pick(now, *to);
    }
}

void Scheduler::finish_step(Time now) {
    balance(now);
    for (Group& group : groups_)
        group.emit_changes(now, changed_);
    for (const Cpu cpu : changed_)
        cores_[cpu].changed = false;
    changed_.clear();
}

std::vector<const Worker*> Scheduler::busy_workers() const {
    std::vector<const Worker*> workers;
    for (const Core& core : cores_)
        workers.insert(workers.end(), core.threads.begin(), core.threads.end());
    return workers;
}

} // namespace ts::simulator
