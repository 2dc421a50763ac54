#include "analysis/group_analysis.hpp"

#include <utility>

namespace ts {

GroupAnalysis::GroupAnalysis(const GroupState& state, Time time, Listener& listener)
    : info_{state.id, state.identity, state.limit}, listener_(listener), stalls_(info_, listener),
      periods_(info_, listener, state) {
    listener_.on_group(info_, time);
    apply(time, event::Runnable{state.runnable, state.running});
    for (const QueueState& queue : state.queues) {
        if (queue.throttled)
            apply(time, event::Throttled{queue.cpu, true});
        apply(time, event::Waiting{queue.cpu, queue.waiting});
    }
}

std::optional<Throttle>& GroupAnalysis::throttle_on(Cpu cpu) {
    if (cpu >= throttles_.size())
        throttles_.resize(cpu + 1);
    return throttles_[cpu];
}

void GroupAnalysis::apply(Time time, const event::Renamed& renamed) {
    info_.identity = *renamed.identity;
    listener_.on_group(info_, time);
}

void GroupAnalysis::apply(Time time, const event::LimitSet& set) {
    const Limit before = std::exchange(info_.limit, set.limit);
    periods_.write_limit(time, set.pool, before.quota.has_value());
    listener_.on_limit(info_, time);
}

void GroupAnalysis::apply(Time time, const event::TimerFired& timer) {
    periods_.fire(time, timer, stalls_.is_stalled());
    if (stalls_.is_stalled())
        periods_.see_runnable(stalls_.runnable());
}

void GroupAnalysis::apply(Time /*time*/, const event::CpuTime& cpu_time) {
    periods_.use(cpu_time.used);
    listener_.on_cpu_time(info_, cpu_time.used);
}

void GroupAnalysis::apply(Time time, const event::Granted& granted) {
    const Grant grant{granted.cpu, time, granted.kind, granted.amount};
    periods_.grant(grant);
    listener_.on_grant(info_, grant);
}

void GroupAnalysis::apply(Time time, const event::Throttled& throttled) {
    throttle_on(throttled.cpu) = {.cpu = throttled.cpu,
                                  .start = time,
                                  .end = time,
                                  .runnable = stalls_.runnable(),
                                  .cut = throttled.began_earlier};
    periods_.throttle(time);
}

void GroupAnalysis::apply(Time time, const event::Unthrottled& unthrottled) {
    // With its start lost, a throttle still counts for what the kernel added.
    const Throttle unseen{
        .cpu = unthrottled.cpu, .start = time, .end = time, .runnable = {}, .cut = true};
    Throttle throttle = std::exchange(throttle_on(unthrottled.cpu), std::nullopt).value_or(unseen);
    throttle.end = time;
    throttle.kernel_time = unthrottled.kernel_time;
    listener_.on_throttle(info_, throttle);
}

void GroupAnalysis::apply(Time time, const event::Runnable& runnable) {
    stalls_.set_runnable(time, runnable);
    periods_.see_runnable(runnable.threads);
    listener_.on_runnable(info_, runnable.threads);
}

void GroupAnalysis::apply(Time time, const event::Waiting& waiting) {
    const std::optional<Throttle>& throttle = throttle_on(waiting.cpu);
    const bool began_earlier = throttle && throttle->cut && throttle->start == time;
    const bool was_stalled = stalls_.is_stalled();
    if (stalls_.set_waiting(time, waiting, began_earlier))
        periods_.begin_wait(was_stalled);
    else if (was_stalled && !stalls_.is_stalled())
        periods_.end_stall(time);
}

void GroupAnalysis::interrupt(Time time) {
    for (std::optional<Throttle>& open : throttles_) {
        if (!open)
            continue;
        open->end = time;
        open->cut = true;
        listener_.on_throttle(info_, *open);
        open.reset();
    }
    stalls_.interrupt(time);
    periods_.interrupt();
}

} // namespace ts
