#include "analysis/timeline/timeline_builder.hpp"

#include "base/units.hpp"

namespace ts {

using namespace std::chrono_literals;

void Chronicler::on_start(Time start, const Host& host) {
    Aggregator::on_start(start, host);
    timeline_.begin(start);
}

void Chronicler::note_limit(const GroupInfo& group, Time time) {
    auto& limits = timeline_.of(group.id).limits;
    if (!limits.empty() && limits.back().second == group.limit)
        return;
    // A limit that is written all the time is followed a bin at a time.
    if (!limits.empty() && time - limits.back().first < timeline_.bin_width())
        limits.back().second = group.limit;
    else
        limits.emplace_back(time, group.limit);
}

void Chronicler::on_group(const GroupInfo& group, Time time) {
    Aggregator::on_group(group, time);
    note_limit(group, time);
}

void Chronicler::on_limit(const GroupInfo& group, Time time) {
    Aggregator::on_limit(group, time);
    note_limit(group, time);
}

void Chronicler::note_peak(GroupId id, Time time, Duration used, Duration span) {
    std::uint32_t& peak = timeline_.bin_at(timeline_.of(id), time - span / 2).peak_millicores;
    peak = std::max(peak, static_cast<std::uint32_t>(
                              std::min<std::uint64_t>(millicores_of(used, span), UINT32_MAX)));
}

// It is told at a period's end, and goes to its middle.
void Chronicler::on_cpu_time(const GroupInfo& group, Time time, Duration used) {
    Aggregator::on_cpu_time(group, time, used);
    const Duration span = group.limit.quota ? group.limit.period : 100ms;
    timeline_.bin_at(timeline_.of(group.id), time - span / 2).used += used;
    if (!group.limit.quota)
        note_peak(group.id, time, used, span);
}

void Chronicler::on_runnable(const GroupInfo& group, Time time, std::uint32_t threads) {
    Aggregator::on_runnable(group, time, threads);
    std::uint32_t& most = timeline_.bin_at(timeline_.of(group.id), time).runnable;
    most = std::max(most, threads);
    if (Moments* moments = moments_at(group.id, time);
        moments && (moments->runnable.empty() || moments->runnable.back().second != threads))
        moments->runnable.emplace_back(time, threads);
}

void Chronicler::on_pool(const GroupInfo& group, Time time, Duration pool) {
    if (Moments* moments = moments_at(group.id, time))
        moments->pool.emplace_back(time, pool);
}

void Chronicler::on_grant(const GroupInfo& group, const Grant& grant) {
    Aggregator::on_grant(group, grant);
    if (Moments* moments = moments_at(group.id, grant.time)) {
        moments->grants.push_back(grant);
        moments->pool.emplace_back(grant.time, grant.pool);
    }
}

void Chronicler::on_throttle(const GroupInfo& group, const Throttle& throttle) {
    Aggregator::on_throttle(group, throttle);
    if (Moments* moments =
            moments_at(group.shown_in != 0 ? group.shown_in : group.id, throttle.start))
        moments->throttles.push_back(throttle);
}

void Chronicler::on_stall(const GroupInfo& group, const Stall& stall) {
    Aggregator::on_stall(group, stall);
    GroupTimeline& its = timeline_.of(group.id);
    const Duration length = stall.end - stall.start;
    const std::size_t shortest = duration_bucket(1ms);
    ++timeline_.bin_at(its, stall.start)
          .stalls[std::min(std::max(duration_bucket(length), shortest) - shortest,
                           Bin::lengths - 1)];
    timeline_.spread(its, stall.start, stall.end, &Bin::stalled);
    if (Moments* moments = timeline_.moments_at(its, stall.start))
        moments->stalls.push_back(stall);
    // The period in which it began, and the one in which it ended.
    Timeline::prize(its, stall.start - group.limit.period, stall.start, length);
    Timeline::prize(its, stall.end - group.limit.period, stall.end, length);
}

void Chronicler::on_stop(const GroupInfo& group, const Stop& stop) {
    Aggregator::on_stop(group, stop);
    timeline_.spread(timeline_.of(group.id), stop.start, stop.end, &Bin::frozen);
    if (Moments* moments = moments_at(group.id, stop.start))
        moments->stops.push_back(stop);
}

void Chronicler::on_period(const GroupInfo& group, const Period& period) {
    Aggregator::on_period(group, period);
    note_peak(group.id, period.end, period.used, period.end - period.start);
    if (Moments* moments = moments_at(group.id, period.start))
        moments->periods.push_back(period);
}

} // namespace ts
