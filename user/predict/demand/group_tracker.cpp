#include "predict/demand/group_tracker.hpp"

#include "base/per_cpu.hpp"

#include <utility>

namespace ts {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_limit_changes = 10'000;

} // namespace

GroupTracker::GroupTracker(const GroupState& state, Time time, const Host& host, std::size_t budget)
    : host_(host), sampler_(time, budget), switches_(new_bursts_, time), read_at_(time),
      previous_read_at_(time), running_(state.running) {
    demand_.id = state.id;
    demand_.identity = state.identity;
    demand_.time = {time, time};
    demand_.first_limit = state.limit;
    demand_.source = host.switches ? DemandSource::switches : DemandSource::grants;
    for (const QueueState& queue : state.queues)
        set_waiting(time, state.id, {queue.cpu, queue.waiting});
}

FromGrants& GroupTracker::grants_on(Cpu cpu) {
    std::unique_ptr<FromGrants>& grants = on_cpu(grants_by_cpu_, cpu);
    if (!grants)
        grants = std::make_unique<FromGrants>(new_bursts_, cpu, host_.tick);
    return *grants;
}

void GroupTracker::apply(Time time, const event::LimitSet& set) {
    for (const auto& grants : grants_by_cpu_) {
        if (grants)
            grants->interrupt(time);
    }
    previous_read_at_ = time;
    demand_.refill_phase.reset();
    if (demand_.changes.size() == max_limit_changes)
        demand_.changes.pop_back();
    demand_.changes.push_back({time, set.limit});
}

void GroupTracker::apply(Time time, const event::TimerFired& /*timer*/) {
    if (!demand_.refill_phase)
        demand_.refill_phase = time;
    take_reading(time);
}

void GroupTracker::apply(Time time, const event::Granted& granted) {
    if (!host_.switches)
        grants_on(granted.cpu).apply(time, granted);
    if (!new_bursts_.empty())
        store_bursts();
}

void GroupTracker::apply(Time time, const event::Throttled& throttled) {
    if (!host_.switches)
        grants_on(throttled.cpu).throttle(time);
}

void GroupTracker::apply(Time time, const event::Switched& switched) {
    switches_.apply(time, switched);
    store_bursts();
}

void GroupTracker::apply(Time time, const event::Runnable& runnable) {
    running_ = runnable.running;
    if (stalled_since_)
        update_stall(time);
}

// A part of a period's CPU time can come earlier, but only the sum at its end is up to date.
void GroupTracker::apply(Time time, const event::CpuTime& cpu_time) {
    unread_cpu_ = std::clamp<Duration>(unread_cpu_ + cpu_time.used, 0s, 1h);
    if (!has_limit())
        take_reading(time);
}

void GroupTracker::take_reading(Time time) {
    if (time <= read_at_)
        return;
    const UsageReading reading{read_at_, time, std::exchange(unread_cpu_, {})};
    previous_read_at_ = std::exchange(read_at_, time);
    cut_open_intervals(time);
    const Duration stalled = stalled_ - std::exchange(stalled_when_read_, stalled_);
    demand_.work += reading.cpu;
    sampler_.add(reading, stalled);
    busy_runs_.add(reading, stalled);
    if (sampler_.is_stretch_full(time, stalled > Duration())) {
        cut_bursts(time, 1s);
        sampler_.close_stretch(time);
    }
}

void GroupTracker::apply(Time time, const event::Usage& usage) {
    const Duration cpu = std::min<Duration>(usage.times.cpu, 1h);
    if (cpu <= Duration())
        return;
    if (usage.thread->tid != 0)
        demand_.oldest_thread_start = std::min(demand_.oldest_thread_start, usage.thread->started);
    if (host_.switches) {
        switches_.apply(time, usage);
    } else if (!demand_.limit().quota) {
        // It is unknown when in the window each thread ran, so all are assumed to start together.
        const Time start = std::max(demand_.time.start, std::min(previous_read_at_, time - cpu));
        new_bursts_.push_back({start, cpu, start + cpu});
        demand_.source = DemandSource::usage_samples;
        store_bursts();
    }
}

void GroupTracker::apply(Time time, const event::Request& request) {
    const Time end = time - std::clamp<Duration>(request.age, 0s, 1h);
    if (end <= demand_.time.start)
        return;
    if (request.kind == RequestKind::unpaired) {
        ++demand_.unpaired_requests;
        return;
    }
    const Time arrival = end - std::clamp<Duration>(request.latency, 0s, 1h);
    const Time start = std::max(arrival, demand_.time.start);
    ++demand_.paired_requests;
    demand_.first_request = std::min(demand_.first_request, start);
    demand_.is_timed_by_server |= request.timed_by_server;
    if (Activity* activity = sampler_.activity_at(start))
        activity->requests.push_back(
            {start, end, std::clamp(arrival + request.unread.value_or(Duration()), start, end),
             static_cast<std::uint32_t>(request.connection),
             request.kind == RequestKind::answered});
}

void GroupTracker::set_waiting(Time time, GroupId limit, const event::Waiting& waiting) {
    if (!host_.switches)
        grants_on(waiting.cpu).set_waiting(time, limit, waiting.threads);
    std::erase(waiting_, std::pair(limit, waiting.cpu));
    if (waiting.threads > 0)
        waiting_.emplace_back(limit, waiting.cpu);
    update_stall(time);
}

void GroupTracker::end_if_open(std::optional<Time>& since, Time time,
                               std::vector<Interval> Activity::*list) {
    const Time start = std::exchange(since, std::nullopt).value_or(time);
    if (time <= start)
        return;
    if (list == &Activity::stalls)
        stalled_ += time - start;
    if (Activity* activity = sampler_.activity_at(start))
        (activity->*list).push_back({start, time});
}

// The count of running threads is exact only while the group's own limit throttles it.
void GroupTracker::update_stall(Time time) {
    const bool by_own_limit =
        std::ranges::any_of(waiting_, [&](const auto& one) { return one.first == demand_.id; });
    const auto set = [&](bool is_open, std::optional<Time>& since, auto list) {
        if (since && !is_open)
            end_if_open(since, time, list);
        else if (is_open && !since)
            since = time;
    };
    set(!waiting_.empty(), stalled_since_, &Activity::stalls);
    set(!waiting_.empty() && !(by_own_limit && running_ > 0), frozen_since_, &Activity::freezes);
}

void GroupTracker::cut_open_intervals(Time time) {
    end_if_open(stalled_since_, time, &Activity::stalls);
    end_if_open(frozen_since_, time, &Activity::freezes);
    update_stall(time);
}

void GroupTracker::cut_bursts(Time time, Duration min_age) {
    switches_.cut(time, min_age);
    for (const auto& grants : grants_by_cpu_) {
        if (grants)
            grants->cut(time, min_age);
    }
    store_bursts();
}

void GroupTracker::store_bursts() {
    for (const CpuBurst& cpu_burst : new_bursts_) {
        if (cpu_burst.cpu < simulator::Job::any_cpu) {
            used_cpus_.resize(std::max<std::size_t>(used_cpus_.size(), cpu_burst.cpu + 1));
            used_cpus_[cpu_burst.cpu] = true;
        }
        const Time arrival = std::max(cpu_burst.arrival, demand_.time.start);
        if (Activity* activity = sampler_.activity_at(arrival); activity && cpu_burst.end > arrival)
            activity->cpu_bursts.push_back({arrival,
                                            std::min(cpu_burst.work, cpu_burst.end - arrival),
                                            cpu_burst.end, cpu_burst.cpu});
    }
    new_bursts_.clear();
}

void GroupTracker::restart(Time time, std::size_t budget) {
    cut_open_intervals(time);
    cut_bursts(time, {});
    Demand fresh;
    fresh.id = demand_.id;
    fresh.first_limit = demand_.limit();
    fresh.identity = std::move(demand_.identity);
    fresh.time = {time, time};
    fresh.refill_phase = demand_.refill_phase;
    fresh.source = host_.switches ? DemandSource::switches : DemandSource::grants;
    demand_ = std::move(fresh);
    sampler_ = {time, budget};
    busy_runs_ = {};
    stalled_ = stalled_when_read_ = unread_cpu_ = {};
    read_at_ = previous_read_at_ = time;
}

void GroupTracker::interrupt(Time time) {
    switches_.interrupt(time);
    for (const auto& grants : grants_by_cpu_) {
        if (grants)
            grants->interrupt(time);
    }
    store_bursts();
    waiting_.clear();
    update_stall(time);
}

void GroupTracker::finish(Time time, bool is_removed) {
    interrupt(time);
    if (unread_cpu_ > Duration())
        take_reading(time);
    grants_by_cpu_.clear();
    demand_.time.end = time;
    demand_.is_removed = is_removed;
    has_finished_ = true;
}

Demand GroupTracker::demand_until(Time time) {
    if (!has_finished_) {
        cut_open_intervals(time);
        cut_bursts(time, {});
        demand_.time.end = time;
    }
    Demand demand = demand_;
    sampler_.copy_to(demand);
    busy_runs_.copy_to(demand);
    for (Cpu cpu = 0; cpu < used_cpus_.size(); ++cpu) {
        if (used_cpus_[cpu])
            demand.cpus.push_back(cpu);
    }
    return demand;
}

} // namespace ts
