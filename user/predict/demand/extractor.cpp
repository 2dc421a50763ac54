#include "predict/demand/extractor.hpp"

#include "domain/cgroup_path.hpp"
#include "predict/demand/from_grants.hpp"
#include "predict/demand/from_switches.hpp"
#include "predict/demand/jobs.hpp"

#include <algorithm>
#include <utility>

namespace ts {

// A GroupTracker collects the demand of one group, for as long as the group exists.
class DemandExtractor::GroupTracker {
public:
    GroupTracker(const GroupState& state, Time time, const Host& host)
        : host_(host), switches_(cpu_bursts_, time), read_at_(time) {
        demand.id = state.id;
        demand.identity = state.identity;
        demand.start = time;
        demand.first_limit = state.limit;
        demand.source = host.switches ? DemandSource::switches : DemandSource::grants;
        for (const QueueState& queue : state.queues)
            set_waiting(time, state.id, {queue.cpu, queue.waiting});
    }

    void apply(Time /*time*/, const event::Renamed& renamed) {
        demand.identity = *renamed.identity;
    }
    void apply(Time time, const event::LimitSet& set) {
        interrupt_grants(time);
        read_at_ = window_start_ = time;
        demand.changes.push_back({time, set.limit});
    }
    void apply(Time time, const event::Granted& granted) {
        if (!host_.switches)
            grants_on(granted.cpu).apply(time, granted);
    }
    void apply(Time time, const event::Throttled& throttled) {
        if (!host_.switches)
            grants_on(throttled.cpu).throttle(time);
    }
    void apply(Time time, const event::Switched& switched) { switches_.apply(time, switched); }
    void apply(Time time, const event::CpuTime& /*used*/) {
        if (time > read_at_)
            window_start_ = std::exchange(read_at_, time);
    }
    void apply(Time time, const event::Usage& usage) {
        const Duration cpu = usage.times.cpu;
        cpu_by_thread_[usage.thread->tid] += cpu;
        if (host_.switches) {
            switches_.apply(time, usage);
        } else if (!demand.limit().quota && cpu > Duration()) {
            // It is unknown when in the window each thread ran, so all are assumed to start
            // together.
            const Time start = std::max(demand.start, std::min(window_start_, time - cpu));
            cpu_bursts_.push_back({start, cpu, start + cpu});
            demand.source = DemandSource::usage_samples;
        }
    }
    template <typename Other> void apply(Time /*time*/, const Other& /*other*/) {}

    void set_waiting(Time time, GroupId limit, const event::Waiting& waiting) {
        if (!host_.switches)
            grants_on(waiting.cpu).set_waiting(time, limit, waiting.threads);
    }

    void interrupt(Time time) {
        switches_.interrupt(time);
        interrupt_grants(time);
    }

    Demand finish(Time time) {
        interrupt(time);
        demand.end = time;
        // A thread that uses under a tenth of the average is a helper, and is not counted in the
        // pool.
        Duration total{};
        for (const auto& [tid, cpu] : cpu_by_thread_)
            total += cpu;
        const auto busy = std::ranges::count_if(cpu_by_thread_, [&](const auto& thread) {
            return thread.second > total / static_cast<Duration::rep>(10 * cpu_by_thread_.size());
        });
        set_jobs(demand, std::move(cpu_bursts_), static_cast<std::uint32_t>(busy));
        return std::move(demand);
    }

    Demand demand;
    std::vector<GroupId> descendants;

private:
    FromGrants& grants_on(Cpu cpu) {
        return grants_by_cpu_.try_emplace(cpu, cpu_bursts_, cpu, host_.tick).first->second;
    }
    void interrupt_grants(Time time) {
        for (auto& [cpu, grants] : grants_by_cpu_)
            grants.interrupt(time);
    }

    const Host& host_;
    CpuBursts cpu_bursts_;
    FromSwitches switches_;
    std::map<Cpu, FromGrants> grants_by_cpu_;
    std::unordered_map<std::uint32_t, Duration> cpu_by_thread_;
    Time read_at_;
    Time window_start_ = read_at_;
};

DemandExtractor::DemandExtractor() : slices_by_phase_(64) {}

DemandExtractor::~DemandExtractor() = default;

void DemandExtractor::accept(const Event& event) {
    if (const auto* snapshot = std::get_if<event::Snapshot>(&event.what))
        return on_snapshot(event, *snapshot);
    if (const auto* appeared = std::get_if<event::Appeared>(&event.what))
        return add_group(*appeared->state, event.time);
    if (std::holds_alternative<event::Removed>(event.what))
        return remove_group(event.group, event.time);
    if (std::holds_alternative<event::End>(event.what))
        return finish(event.time);
    if (std::holds_alternative<event::Begin>(event.what)) {
        trace_demand_.begin = event.time;
        begun_ = true;
    }
    if (const auto* loss = std::get_if<event::Loss>(&event.what); loss && loss->interrupts) {
        for (const auto& [id, tracker] : trackers_) {
            if (event.group == 0 || event.group == id)
                tracker->interrupt(event.time);
        }
    }

    const auto found = trackers_.find(event.group);
    if (found == trackers_.end())
        return;
    GroupTracker& tracker = *found->second;
    std::visit([&](const auto& what) { tracker.apply(event.time, what); }, event.what);
    if (const auto* waiting = std::get_if<event::Waiting>(&event.what)) {
        tracker.set_waiting(event.time, event.group, *waiting);
        for (const GroupId id : tracker.descendants)
            trackers_.at(id)->set_waiting(event.time, event.group, *waiting);
    } else if (std::holds_alternative<event::TimerFired>(event.what)) {
        if (!begun_ || !tracker.demand.refill_phase)
            tracker.demand.refill_phase = event.time;
    } else if (std::holds_alternative<event::Granted>(event.what) &&
               trace_demand_.host.tick > Duration()) {
        const auto tick = static_cast<std::uint64_t>(trace_demand_.host.tick.count());
        const auto phase = static_cast<std::uint64_t>(event.time.time_since_epoch().count()) % tick;
        ++slices_by_phase_[phase * slices_by_phase_.size() / tick];
    }
}

void DemandExtractor::on_snapshot(const Event& event, const event::Snapshot& snapshot) {
    if (!std::exchange(started_, true)) {
        trace_demand_ = {
            snapshot.contents->host, event.time, snapshot.contents->unix_offset, {}, {}};
        begun_ = !snapshot.lead_in;
    }
    for (const GroupState& state : snapshot.contents->groups)
        add_group(state, event.time);
}

void DemandExtractor::add_group(const GroupState& state, Time time) {
    if (trackers_.contains(state.id))
        return;
    auto tracker = std::make_unique<GroupTracker>(state, time, trace_demand_.host);
    for (const auto& [id, other] : trackers_) {
        if (is_within(state.identity.path, other->demand.identity.path))
            other->descendants.push_back(state.id);
        else if (is_within(other->demand.identity.path, state.identity.path))
            tracker->descendants.push_back(id);
    }
    trackers_.emplace(state.id, std::move(tracker));
}

void DemandExtractor::remove_group(GroupId id, Time time) {
    const auto tracker = trackers_.extract(id);
    if (!tracker)
        return;
    trace_demand_.groups[id] = tracker.mapped()->finish(time);
    for (const auto& [other_id, other] : trackers_)
        std::erase(other->descendants, id);
}

void DemandExtractor::finish(Time time) {
    while (!trackers_.empty())
        remove_group(trackers_.begin()->first, time);
    // Most slices are taken on a tick.
    const auto most_common = std::ranges::max_element(slices_by_phase_) - slices_by_phase_.begin();
    trace_demand_.tick_phase =
        Time(trace_demand_.host.tick * most_common / std::ssize(slices_by_phase_));
}

} // namespace ts
