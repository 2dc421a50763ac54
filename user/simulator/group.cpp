#include "simulator/group.hpp"

namespace ts::simulator {

Group::Group(const Setup& setup, const GroupSetup& described, EventSink& events)
    : tenant(described), sink(events), bandwidth(setup, described, events), cpus(setup.host.cpus) {}

std::optional<Job> Group::take_job(Time now) {
    if (next_arrival() > now)
        return std::nullopt;
    Job job = tenant.jobs[arrived];
    const std::uint32_t pieces = job.divisible ? tenant.pieces : 1;
    job.work = (job.work + Duration(pieces_taken)) / pieces;
    if (++pieces_taken == pieces) {
        pieces_taken = 0;
        ++arrived;
    }
    return job;
}

// Like the probes, this emits every change during a stall. At other times it emits a sample at each
// slice and each period.
void Group::tell_changes(Time now, const std::vector<Cpu>& changed) {
    const bool sampled = bandwidth.take_sample_due() || !told_runnable;
    if ((sampled || bandwidth.is_throttled_somewhere() || !bandwidth.is_limited()) &&
        std::exchange(told_runnable, runnable) != runnable)
        sink.accept({now, tenant.id, runnable});
    for (const Cpu cpu : changed)
        bandwidth.tell_throttle(now, cpu, cpus[cpu].threads > 0);
    // Increases are emitted first, so that a stall is not split in two when a throttled thread
    // moves to another CPU.
    for (const bool rises : {true, false}) {
        for (const Cpu cpu : changed) {
            OnCpu& here = cpus[cpu];
            const std::uint32_t waiting = bandwidth.is_throttled(cpu) ? here.threads : 0;
            if (waiting != here.told_waiting && (waiting > here.told_waiting) == rises) {
                here.told_waiting = waiting;
                sink.accept({now, tenant.id, event::Waiting{cpu, waiting}});
            }
        }
    }
}

void Group::tell_usage(Time now) {
    if (used > Duration() || !bandwidth.is_limited())
        sink.accept({now, tenant.id, event::CpuTime{std::exchange(used, {})}});
    for (const auto& [worker, level] : spenders) {
        if (const UsageTimes times = std::exchange(worker->times[level], {}); times != UsageTimes{})
            sink.accept(
                {now, tenant.id, event::Usage{worker->thread, worker->chain[0]->tenant.id, times}});
    }
    told_runnable.reset();
}

GroupState Group::state() const {
    GroupState state{tenant.id,        tenant.identity,  {}, {}, false,
                     runnable.threads, runnable.running, {}};
    bandwidth.describe(state);
    for (QueueState& queue : state.queues)
        queue.waiting = cpus[queue.cpu].told_waiting;
    return state;
}

} // namespace ts::simulator
