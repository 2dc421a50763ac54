#include "predict/model/phases.hpp"

#include "base/units.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

constexpr Duration min_startup = 500ms;
constexpr Duration min_job = 1s;
constexpr double min_share_of_work_in_job = 0.85;
constexpr Duration min_idle = 3s;
// An idle period uses less than this share of the CPU time of the busiest one.
constexpr double max_idle_share = 0.1;
constexpr Duration max_stalled_while_tidying = 500ms;

std::optional<Phase> phase_of_new_program(const Demand& demand) {
    const Time started = demand.oldest_thread_start;
    if (!demand.first_busy_run || started < demand.time.start - 1s ||
        started > demand.first_busy_run->time.end ||
        demand.first_busy_run->time.start > started + 1s)
        return std::nullopt;
    const BusyRun& run = *demand.first_busy_run;
    const Time start = std::max(started, demand.time.start);
    if (demand.first_request < run.time.end)
        return demand.first_request - start >= min_startup
                   ? std::optional(Phase{PhaseKind::startup, {start, demand.first_request}})
                   : std::nullopt;
    if (!run.has_ended && !demand.is_removed)
        return std::nullopt;
    const bool stays = std::ranges::any_of(demand.activity.readings, [&](const UsageReading& one) {
        return one.start > run.time.end + 500ms && one.cpu > Duration();
    });
    return Phase{stays ? PhaseKind::startup : PhaseKind::job, {start, run.time.end}};
}

std::optional<Phase> phase_of_single_job(const Demand& demand) {
    if (!demand.longest_busy_run || demand.paired_requests + demand.unpaired_requests > 0)
        return std::nullopt;
    const BusyRun& run = *demand.longest_busy_run;
    if (!run.has_ended || run.time.start < demand.time.start + 100ms ||
        run.time.length() < min_job || ratio(run.cpu, demand.work) < min_share_of_work_in_job)
        return std::nullopt;
    return Phase{PhaseKind::job, run.time};
}

// Returns the sorted times at which the group did more than an idle program does.
std::vector<Interval> active_times(const Demand& demand) {
    const Activity& activity = demand.activity;
    Duration busiest{};
    for (const UsageReading& reading : activity.readings)
        busiest = std::max(busiest, reading.cpu);
    std::vector<Interval> active = activity.stalls;
    for (const UsageReading& reading : activity.readings) {
        if (ratio(reading.cpu, busiest) >= max_idle_share)
            active.push_back({std::max(reading.start, reading.end - 200ms), reading.end});
    }
    for (const ServedRequest& request : activity.requests)
        active.push_back({request.start, request.end + 100ms});
    // What was not kept may have been active.
    for (std::size_t i = 1; i < demand.sample.size(); ++i) {
        if (demand.sample[i - 1].time.end < demand.sample[i].time.start)
            active.push_back({demand.sample[i - 1].time.end, demand.sample[i].time.start});
    }
    std::ranges::sort(active, {}, &Interval::start);
    return active;
}

// Divides a time into load and idleness. A time with no activity at all is idle, however short.
void add_load_and_idleness(std::vector<Phase>& phases, Interval time,
                           const std::vector<Interval>& active) {
    const auto add = [&](PhaseKind kind, Time start, Time end) {
        if (end > start)
            phases.push_back({kind, {start, end}});
    };
    Time load_start = time.start;
    Time active_until = time.start;
    for (const Interval& one : active) {
        if (overlap_of(one, time) == Duration())
            continue;
        if (one.start - active_until >= min_idle) {
            add(PhaseKind::load, load_start, active_until);
            add(PhaseKind::idle, active_until, one.start);
            load_start = one.start;
        }
        active_until = std::clamp(one.end, active_until, time.end);
    }
    if (time.end - active_until < min_idle && active_until > time.start)
        active_until = time.end;
    add(PhaseKind::load, load_start, active_until);
    add(PhaseKind::idle, active_until, time.end);
}

} // namespace

std::vector<Phase> phases_of(const Demand& demand) {
    std::vector<Interval> active = active_times(demand);
    std::optional<Phase> fixed = phase_of_new_program(demand);
    if (!fixed)
        fixed = phase_of_single_job(demand);
    std::vector<Phase> phases;
    if (!fixed || fixed->time.length() <= Duration()) {
        add_load_and_idleness(phases, demand.time, active);
        if (!has_phase(phases, PhaseKind::load))
            return {{PhaseKind::load, demand.time}};
        return phases;
    }
    // The period after the phase holds the last of its work, and is not a load of its own.
    std::erase_if(active, [&](const Interval& one) {
        return one.end > fixed->time.start && one.end <= fixed->time.end + 300ms;
    });
    // A program that has started goes on to tidy up for a while, which is no load either.
    Duration other_work{};
    for (const UsageReading& reading : demand.activity.readings)
        other_work += reading.end > fixed->time.end + 300ms ? reading.cpu : Duration();
    const Duration stalled_later =
        IntervalSum(demand.activity.stalls).within({fixed->time.end, demand.time.end});
    if (demand.paired_requests == 0 && stalled_later < max_stalled_while_tidying &&
        ratio(other_work, demand.work) < max_idle_share)
        active.clear();
    add_load_and_idleness(phases, {demand.time.start, fixed->time.start}, active);
    phases.push_back(*fixed);
    add_load_and_idleness(phases, {fixed->time.end, demand.time.end}, active);
    return phases;
}

} // namespace ts
