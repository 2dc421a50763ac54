#include "analysis/timeline/timeline_builder.hpp"

#include "analysis/summary/histogram.hpp"

namespace ts {

using namespace std::chrono_literals;

void TimelineBuilder::on_start(Time start, const Host& /*host*/) {
    timeline_.begin(start);
}

void TimelineBuilder::record_limit(const GroupInfo& group, Time time) {
    auto& limits = timeline_.of(group.id).limits;
    if (!limits.empty() && limits.back().second == group.limit)
        return;
    // If a limit is written very often, only its last value in each bin is kept.
    if (!limits.empty() && time - limits.back().first < timeline_.bin_width())
        limits.back().second = group.limit;
    else
        limits.emplace_back(time, group.limit);
}

void TimelineBuilder::on_group(const GroupInfo& group, Time time) {
    record_limit(group, time);
}

void TimelineBuilder::on_limit(const GroupInfo& group, Time time) {
    record_limit(group, time);
}

// The time is reported at the end of a period. A period that was cut short counts as a whole one,
// because its quota can be used much faster than the limit.
void TimelineBuilder::on_cpu_time(const GroupInfo& group, Time time, Duration used) {
    GroupTimeline& group_timeline = timeline_.of(group.id);
    const Duration span = group.limit.quota ? group.limit.period : 100ms;
    const Time start = std::max({time - span, group_timeline.usage_known_until, timeline_.start()});
    timeline_.add_usage(group_timeline, start, start + span, used);
    group_timeline.usage_known_until = time;
}

void TimelineBuilder::on_runnable(const GroupInfo& group, Time time, std::uint32_t threads) {
    std::uint32_t& peak = timeline_.bin_at(timeline_.of(group.id), time).runnable;
    peak = std::max(peak, threads);
    if (TimelineEvents* events = events_at(group.id, time);
        events && (events->runnable.empty() || events->runnable.back().second != threads))
        events->runnable.emplace_back(time, threads);
}

void TimelineBuilder::on_pool(const GroupInfo& group, Time time, Duration pool) {
    if (TimelineEvents* events = events_at(group.id, time))
        events->pool.emplace_back(time, pool);
}

void TimelineBuilder::on_grant(const GroupInfo& group, const Grant& grant) {
    if (TimelineEvents* events = events_at(group.id, grant.time)) {
        events->grants.push_back(grant);
        events->pool.emplace_back(grant.time, grant.pool);
    }
}

void TimelineBuilder::on_throttle(const GroupInfo& group, const Throttle& throttle) {
    if (TimelineEvents* events =
            events_at(group.merged_into != 0 ? group.merged_into : group.id, throttle.start))
        events->throttles.push_back(throttle);
}

void TimelineBuilder::on_stall(const GroupInfo& group, const Stall& stall) {
    GroupTimeline& group_timeline = timeline_.of(group.id);
    const Duration length = stall.end - stall.start;
    const std::size_t shortest = duration_bucket(1ms);
    ++timeline_.bin_at(group_timeline, stall.start)
          .stalls[std::min(std::max(duration_bucket(length), shortest) - shortest,
                           Bin::lengths - 1)];
    timeline_.spread(group_timeline, stall.start, stall.end, &Bin::stalled);
    if (TimelineEvents* events = timeline_.events_at(group_timeline, stall.start))
        events->stalls.push_back(stall);
    // Keep the period in which the stall began, and the period in which it ended.
    Timeline::raise_priority(group_timeline, stall.start - group.limit.period, stall.start, length);
    Timeline::raise_priority(group_timeline, stall.end - group.limit.period, stall.end, length);
}

void TimelineBuilder::on_freeze(const GroupInfo& group, const Freeze& freeze) {
    timeline_.spread(timeline_.of(group.id), freeze.start, freeze.end, &Bin::frozen);
    if (TimelineEvents* events = events_at(group.id, freeze.start))
        events->freezes.push_back(freeze);
}

void TimelineBuilder::on_period(const GroupInfo& group, const Period& period) {
    Bin& bin =
        timeline_.bin_at(timeline_.of(group.id), period.end - (period.end - period.start) / 2);
    bin.raise_peak(period.used, period.end - period.start);
    ++bin.periods;
    bin.exhausted_periods += period.exhausted_after ? 1U : 0U;
    if (TimelineEvents* events = events_at(group.id, period.start))
        events->periods.push_back(period);
}

void TimelineBuilder::on_request(const GroupInfo& group, const Request& request) {
    if (request.kind != RequestKind::answered)
        return;
    const TimelineRequest added{request.start, request.end - request.start,
                                request.met_stall_or_backlog()};
    Duration& slowest = timeline_.bin_at(timeline_.of(group.id), request.start).slowest_request;
    slowest = std::max(slowest, added.latency);
    TimelineEvents* events = events_at(group.id, request.start);
    if (events == nullptr)
        return;
    std::vector<TimelineRequest>& kept = events->requests;
    if (kept.size() < TimelineEvents::max_requests) {
        kept.push_back(added);
    } else if (const auto fastest = std::ranges::min_element(kept, {}, &TimelineRequest::latency);
               fastest->latency < added.latency) {
        *fastest = added;
    }
}

} // namespace ts
