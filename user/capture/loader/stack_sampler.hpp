// A StackSampler runs a timer on each CPU, which makes the probes sample the running thread's
// stack. The timer is the kernel's software CPU clock, so it needs no hardware counters, and works
// in a VM.
#pragma once

#include "capture/loader/ring.hpp"

#include <map>

struct probes_bpf;

namespace ts {

class StackSampler {
public:
    // Throws a Denied that gives the cause and what to do.
    StackSampler(probes_bpf& skeleton, unsigned rate);

    [[nodiscard]] Duration interval() const { return interval_; }
    // Returns a descriptor that is readable when a sample should be read before the next poll.
    [[nodiscard]] int wake_fd() const { return ring_.wake_fd(); }
    // Passes on each ts_sample_record, and returns how many samples were lost since the last call.
    std::uint32_t drain(const RecordSource::RecordHandler& handler);
    // The kernel ends the timer of a CPU that goes offline, and does not start it again. This does.
    void follow_online_cpus();

private:
    // Returns 0, or the errno of the failure.
    int start_timer(Cpu cpu);

    probes_bpf& skeleton_;
    Duration interval_;
    Ring ring_;
    struct Timer {
        Fd event;
        std::uint64_t count = 0; // This is the time for which it had run at the last check.
    };
    std::map<Cpu, Timer> timers_;
    std::uint32_t lost_ = 0;
};

} // namespace ts
