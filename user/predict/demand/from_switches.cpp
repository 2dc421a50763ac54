#include "predict/demand/from_switches.hpp"

#include <algorithm>
#include <utility>

namespace ts {

void FromSwitches::stop_running(State& state, Time time) {
    const std::optional<Time> since = std::exchange(state.running_since, std::nullopt);
    if (since && state.open)
        state.open->work += time - *since;
}

void FromSwitches::close(State& state, Time time) {
    stop_running(state, time);
    if (state.open && state.open->work > Duration()) {
        state.open->end = time;
        cpu_bursts_.push_back(*state.open);
    }
    state.open.reset();
}

void FromSwitches::apply(Time time, const event::Switched& switched) {
    const auto [found, is_new] = threads_.try_emplace(switched.thread->tid);
    State& state = found->second;
    if (!state.open)
        state.open = {time, {}, time, switched.cpu};
    // The thread was running when the trace began. If it had run for a whole period, a Usage event
    // would have shown it already.
    if (is_new && switched.kind > SwitchKind::ran && time - start_ < std::chrono::milliseconds(100))
        state.running_since = state.open->arrival = std::max(start_, switched.thread->started);

    if (switched.kind == SwitchKind::ran) {
        if (state.open->work == Duration())
            state.open->cpu = switched.cpu;
        state.running_since = time;
    } else if (switched.kind == SwitchKind::preempted) {
        stop_running(state, time);
    } else if (switched.kind != SwitchKind::woke) {
        close(state, time);
    }
}

void FromSwitches::apply(Time time, const event::Usage& usage) {
    // A later thread has a switch, because it had to wake up.
    if (usage.thread->tid == 0 || time - start_ > std::chrono::seconds(2))
        return;
    if (const auto [found, is_new] = threads_.try_emplace(usage.thread->tid); is_new) {
        const Time since = std::max(start_, time - usage.times.cpu);
        found->second = {CpuBurst{since, {}, time}, since};
    }
}

void FromSwitches::cut(Time time, Duration min_age) {
    for (auto& [tid, state] : threads_) {
        if (!state.open || time - state.open->arrival < min_age)
            continue;
        const State rest{CpuBurst{time, {}, time, state.open->cpu},
                         state.running_since ? std::optional(time) : std::nullopt};
        close(state, time);
        state = rest;
    }
    // A thread that is forgotten is no longer taken for one that ran when the trace began.
    constexpr std::size_t max_sleeping_threads = 10'000;
    if (threads_.size() > max_sleeping_threads)
        std::erase_if(threads_, [](const auto& thread) { return !thread.second.open; });
}

void FromSwitches::interrupt(Time time) {
    for (auto& [tid, state] : threads_)
        close(state, time);
    threads_.clear();
    start_ = time;
}

} // namespace ts
