#include "analysis/detect/group_analysis.hpp"

#include "base/per_cpu.hpp"

#include <utility>

namespace ts {

GroupAnalysis::GroupAnalysis(const GroupState& state, Time time, ListenerRef listener,
                             const Host& host)
    : info_{state.id, state.identity, state.limit}, listener_(listener),
      episodes_(info_, listener, host, time), stalls_(info_, listener, episodes_),
      periods_(info_, listener, state), has_run_(state.timer_active) {
    listener_->on_group(info_, time);
    listener_->on_pool(info_, time, state.pool);
    restore_queues(time, state);
}

void GroupAnalysis::restore_queues(Time time, const GroupState& state) {
    apply(time, event::Runnable{state.runnable, state.running});
    for (const QueueState& queue : state.queues) {
        if (queue.throttled && !throttle_on(queue.cpu))
            apply(time, event::Throttled{queue.cpu, true});
        apply(time, event::Waiting{queue.cpu, queue.waiting});
    }
}

bool GroupAnalysis::restore_from_snapshot(Time time, const GroupState& state) {
    if (!std::exchange(interrupted_, false))
        return false;
    if (std::exchange(info_.identity, state.identity) != state.identity)
        listener_->on_group(info_, time);
    if (state.limit != info_.limit)
        apply(time, event::LimitSet{state.limit, state.pool});
    restore_queues(time, state);
    return true;
}

void GroupAnalysis::begin(Time time) {
    samples_.clear();
    listener_->on_group(info_, time);
    listener_->on_pool(info_, time, periods_.pool());
    listener_->on_runnable(info_, time, stalls_.runnable());
    stalls_.restart_stall(time);
    episodes_.restart(time);
    for (std::optional<Throttle>& open : throttles_) {
        if (open)
            open = {open->cpu, time, time, {}, stalls_.runnable(), true};
    }
}

std::optional<Throttle>& GroupAnalysis::throttle_on(Cpu cpu) {
    return on_cpu(throttles_, cpu);
}

void GroupAnalysis::apply(Time time, const event::Renamed& renamed) {
    info_.identity = *renamed.identity;
    listener_->on_group(info_, time);
}

void GroupAnalysis::apply(Time time, const event::LimitSet& set) {
    const Limit before = std::exchange(info_.limit, set.limit);
    periods_.write_limit(time, set.pool, before.quota.has_value());
    listener_->on_limit(info_, time);
    listener_->on_pool(info_, time, set.pool);
}

void GroupAnalysis::apply(Time time, const event::TimerFired& timer) {
    end_period_of_samples();
    periods_.end_period(time, timer, stalls_.is_stalled_by(0));
    episodes_.end_period(time);
    listener_->on_pool(info_, time, timer.budget);
    if (stalls_.is_stalled())
        periods_.record_runnable(stalls_.runnable());
}

void GroupAnalysis::apply(Time time, const event::CpuTime& cpu_time) {
    cpu_time_ += cpu_time.used;
    periods_.add_usage(cpu_time.used);
    listener_->on_cpu_time(info_, time, cpu_time.used);
    // A group with no limit has no periods, so these events are what divides its time.
    if (!info_.limit.quota)
        end_period_of_samples();
}

void GroupAnalysis::apply(Time time, const event::Granted& granted) {
    Grant grant{granted.cpu, time, granted.kind, granted.amount, granted.balance};
    has_run_ = true;
    periods_.grant(grant);
    episodes_.grant(time, granted);
    grant.pool = periods_.pool();
    listener_->on_grant(info_, grant);
}

void GroupAnalysis::apply(Time time, const event::Throttled& throttled) {
    throttle_on(throttled.cpu) = {.cpu = throttled.cpu,
                                  .start = time,
                                  .end = time,
                                  .runnable = stalls_.runnable(),
                                  .truncated = throttled.began_earlier};
    periods_.throttle(time);
}

void GroupAnalysis::apply(Time time, const event::Unthrottled& unthrottled) {
    // If the start of a throttle was lost, the time that the kernel reports for it still counts.
    const Throttle without_start{
        .cpu = unthrottled.cpu, .start = time, .end = time, .runnable = {}, .truncated = true};
    Throttle throttle =
        std::exchange(throttle_on(unthrottled.cpu), std::nullopt).value_or(without_start);
    throttle.end = time;
    throttle.kernel_time = unthrottled.kernel_time;
    listener_->on_throttle(info_, throttle);
}

void GroupAnalysis::apply(Time time, const event::Runnable& runnable) {
    stalls_.set_runnable(time, runnable);
    if (row_ != nullptr)
        row_->stalls_.set_runnable(time, runnable, limit_index_);
    periods_.record_runnable(runnable.threads);
    listener_->on_runnable(info_, time, runnable.threads);
}

void GroupAnalysis::apply(Time time, const event::Waiting& waiting) {
    const std::optional<Throttle>& throttle = throttle_on(waiting.cpu);
    const bool began_earlier = throttle && throttle->truncated && throttle->start == time;
    const bool was_stalled_by_own_limit = stalls_.is_stalled_by(0);
    if (stalls_.set_waiting(time, waiting, began_earlier))
        periods_.begin_wait(was_stalled_by_own_limit);
    else if (was_stalled_by_own_limit && !stalls_.is_stalled_by(0))
        periods_.end_stall(time);
    if (row_ != nullptr) {
        const bool was_stalled = row_->stalls_.is_stalled();
        if (row_->stalls_.set_waiting(time, waiting, began_earlier, limit_index_) && !was_stalled)
            row_->periods_.stall_by_merged_limit();
    }
}

void GroupAnalysis::merge_into(GroupAnalysis* row, LimitIndex limit_index, Time time,
                               bool row_is_removed) {
    if (row == row_ && (row == nullptr || limit_index == limit_index_))
        return;
    if (row_ != nullptr) {
        row_->stalls_.copy_limit_state(time, limit_index_, nullptr);
        stop_sorting_for_row();
    }
    stalls_.split_stall(time);
    row_ = row;
    limit_index_ = limit_index;
    info_.merged_into = row != nullptr ? row->info_.id : 0;
    // A pod is removed a moment after its container. Listeners keep it in the container's row.
    if (row_ != nullptr || !row_is_removed)
        listener_->on_group(info_, time);
    if (row_ != nullptr) {
        row_->stalls_.copy_limit_state(time, limit_index_, &stalls_);
        row_->samples_.set_merged(limit_index_, true);
    }
}

void GroupAnalysis::take_back_stall(Time time) {
    if (row_ == nullptr || row_->stalls_.is_stalled_by(0))
        return;
    // A stall of length 0 is not reported.
    row_->stalls_.restart_stall(time);
    row_->episodes_.restart(time);
    stop_sorting_for_row();
    std::exchange(row_, nullptr)->stalls_.copy_limit_state(time, limit_index_, nullptr);
    info_.merged_into = 0;
    listener_->on_group(info_, time);
}

void GroupAnalysis::set_sandbox(Sandbox sandbox, Time time) {
    if (sandbox != Sandbox::none && std::exchange(info_.sandbox, sandbox) != sandbox)
        listener_->on_group(info_, time);
}

void GroupAnalysis::apply(Time time, const event::Switched& switched) {
    listener_->on_switch(info_, time, switched);
}

void GroupAnalysis::end_period_of_samples() {
    samples_.end_period(0, own_period_has_stalled());
    if (row_ != nullptr)
        row_->samples_.end_period(limit_index_, own_period_has_stalled());
}

void GroupAnalysis::stop_sorting_for_row() {
    row_->samples_.end_period(limit_index_, own_period_has_stalled());
    row_->samples_.set_merged(limit_index_, false);
}

void GroupAnalysis::interrupt(Time time) {
    end_period_of_samples();
    flush_samples();
    interrupted_ = true;
    for (std::optional<Throttle>& open : throttles_) {
        if (!open)
            continue;
        open->end = time;
        open->truncated = true;
        listener_->on_throttle(info_, *open);
        open.reset();
    }
    if (row_ != nullptr && stalls_.is_stalled())
        row_->stalls_.interrupt(time);
    stalls_.interrupt(time);
    periods_.interrupt();
}

} // namespace ts
