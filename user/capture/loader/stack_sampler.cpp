#include "capture/loader/stack_sampler.hpp"

#include "capture/stacks/sample_interval.hpp"
#include "node/denial.hpp"
#include "node/host_info.hpp"
#include "probes.skel.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>

namespace ts {
namespace {

[[noreturn]] void fail_to_start(int reason) {
    const FailedCall call{.error = reason, .opens = PerfEvent::timer};
    if (const auto denial = explain_denial(call, gather_denial_evidence(call)))
        throw Denied("the kernel denied permission to sample stacks: " + denial->cause,
                     denial->remedy + " Or leave out --stacks.", denial->missing);
    throw Denied(with_reason("cannot start the timers that sample stacks", reason),
                 reason == EMFILE ? "Each CPU needs a file descriptor. Raise ulimit -n."
                                  : "Sampling needs CONFIG_PERF_EVENTS. Or leave out --stacks.");
}

} // namespace

StackSampler::StackSampler(probes_bpf& skeleton, unsigned rate)
    : skeleton_(skeleton), interval_(choose_sample_interval(rate, tick_length())),
      ring_(bpf_map__fd(skeleton.maps.sample_ring),
            bpf_map__max_entries(skeleton.maps.sample_ring)) {
    for (const Cpu cpu : list_cpus("online")) {
        // ENODEV means that the CPU has just gone offline.
        if (const int reason = start_timer(cpu); reason != 0 && reason != ENODEV)
            fail_to_start(reason);
    }
}

int StackSampler::start_timer(Cpu cpu) {
    perf_event_attr event{};
    event.size = sizeof(event);
    event.type = PERF_TYPE_SOFTWARE;
    event.config = PERF_COUNT_SW_CPU_CLOCK;
    event.sample_period = static_cast<std::uint64_t>(interval_.count());
    event.exclude_idle = 1;
    Fd timer(static_cast<int>(
        syscall(SYS_perf_event_open, &event, -1, static_cast<int>(cpu), -1, PERF_FLAG_FD_CLOEXEC)));
    if (!timer || ioctl(timer.get(), PERF_EVENT_IOC_SET_BPF,
                        bpf_program__fd(skeleton_.progs.sample_stack)) != 0)
        return errno;
    timers_[cpu] = {std::move(timer)};
    return 0;
}

void StackSampler::follow_online_cpus() {
    for (auto next = timers_.begin(); next != timers_.end();) {
        Timer& timer = next->second;
        const std::uint64_t before = timer.count;
        const bool runs =
            read(timer.event.get(), &timer.count, sizeof(timer.count)) > 0 && timer.count != before;
        next = runs ? std::next(next) : timers_.erase(next);
    }
    for (const Cpu cpu : list_cpus("online")) {
        if (!timers_.contains(cpu))
            start_timer(cpu);
    }
}

std::uint32_t StackSampler::drain(const RecordSource::RecordHandler& handler) {
    ring_.clear_wake_up();
    ring_.drain(handler);
    const std::uint32_t lost = std::atomic_ref(skeleton_.bss->lost_samples).load();
    return lost - std::exchange(lost_, lost);
}

} // namespace ts
