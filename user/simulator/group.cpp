#include "simulator/group.hpp"

namespace ts::simulator {

Group::Group(const Setup& setup, const GroupSetup& group_setup, EventSink& events)
    : config(group_setup), sink(events), bandwidth(setup, group_setup, events),
      cpus(setup.host.cpus), jobs(group_setup) {}

// Like the probes, this emits every change during a stall. At other times it emits a sample at each
// slice and each period.
void Group::emit_changes(Time now, const std::vector<Cpu>& changed) {
    const bool sampled = bandwidth.take_sample_due() || !last_emitted_runnable;
    if ((sampled || bandwidth.is_throttled_on_any_cpu() || !bandwidth.is_limited()) &&
        std::exchange(last_emitted_runnable, runnable) != runnable)
        sink.accept({now, config.id, runnable});
    for (const Cpu cpu : changed)
        bandwidth.emit_throttle(now, cpu, cpus[cpu].threads > 0);
    // Increases are emitted first, so that a stall is not split in two when a throttled thread
    // moves to another CPU.
    for (const bool increases : {true, false}) {
        for (const Cpu cpu : changed) {
            PerCpu& per_cpu = cpus[cpu];
            const std::uint32_t waiting = bandwidth.is_throttled(cpu) ? per_cpu.threads : 0;
            if (waiting != per_cpu.last_emitted_waiting &&
                (waiting > per_cpu.last_emitted_waiting) == increases) {
                per_cpu.last_emitted_waiting = waiting;
                sink.accept({now, config.id, event::Waiting{cpu, waiting}});
            }
        }
    }
}

void Group::emit_usage(Time now) {
    if (used > Duration() || !bandwidth.is_limited())
        sink.accept({now, config.id, event::CpuTime{std::exchange(used, {})}});
    for (const auto& [worker, level] : workers) {
        if (const UsageTimes times = std::exchange(worker->times[level], {}); times != UsageTimes{})
            sink.accept({now, config.id,
                         event::Usage{worker->thread, worker->hierarchy[0]->config.id, times}});
    }
    last_emitted_runnable.reset();
}

GroupState Group::state() const {
    GroupState state{config.id,        config.identity,  {}, {}, false,
                     runnable.threads, runnable.running, {}};
    bandwidth.fill_state(state);
    for (QueueState& queue : state.queues)
        queue.waiting = cpus[queue.cpu].last_emitted_waiting;
    return state;
}

} // namespace ts::simulator
