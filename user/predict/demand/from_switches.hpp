// FromSwitches finds a group's CPU bursts from each wake-up and context switch of its threads.
#pragma once

#include "predict/demand/cpu_burst.hpp"

#include <unordered_map>

namespace ts {

class FromSwitches {
public:
    FromSwitches(CpuBursts& cpu_bursts, Time start) : cpu_bursts_(cpu_bursts), start_(start) {}

    void apply(Time time, const event::Switched& switched);
    // A thread that never leaves its CPU has no switch, so only its usage shows that it runs.
    void apply(Time time, const event::Usage& usage);
    // Divides here each burst that began at least `min_age` ago.
    void cut(Time time, Duration min_age);
    void interrupt(Time time);

private:
    struct State {
        std::optional<CpuBurst> open;
        std::optional<Time> running_since;
    };

    static void stop_running(State& state, Time time);
    void close(State& state, Time time);

    CpuBursts& cpu_bursts_;
    Time start_; // No event has been lost since this time.
    std::unordered_map<std::uint32_t, State> threads_;
};

} // namespace ts
