#include "query/request_fields.hpp"

#include "analysis/requests/tail.hpp"
#include "domain/enum_names.hpp"

namespace ts {
namespace {

using namespace field;

const RequestStats& timed(const GroupResult& result) {
    return result.group.stats.requests;
}

FieldValue if_timed(const GroupResult& result, FieldValue value) {
    return timed(result).source != RequestSource::none ? value : Absent();
}

// Which requests met a stall is unknown if they cannot be told apart.
FieldValue if_paired(const GroupResult& result, FieldValue value) {
    return if_timed(result,
                    if_known(timed(result).has_latency() || timed(result).unpaired == 0, value));
}

FieldValue percentile_of(const Percentiles& values, unsigned percent) {
    return if_known(values.count() > 0, count(values.at(percent)));
}

template <Percentiles RequestStats::*values, unsigned percent>
FieldValue paired_percentile(const GroupResult& result) {
    return if_paired(result, percentile_of(timed(result).*values, percent));
}

template <unsigned percent> FieldValue latency(const GroupResult& result) {
    const std::optional<LatencyStats>& jobs = result.group.latency_stats;
    return jobs ? count(jobs->latency.at(percent))
                : paired_percentile<&RequestStats::latency, percent>(result);
}

template <unsigned percent> FieldValue delay(const GroupResult& result) {
    const std::optional<LatencyStats>& jobs = result.group.latency_stats;
    return jobs ? count(jobs->delay.at(percent)) : Absent();
}

template <unsigned percent> FieldValue unread(const GroupResult& result) {
    return if_timed(result, percentile_of(timed(result).unread, percent));
}

FieldValue from_tail(const GroupResult& result, FieldValue (*read)(const Tail&)) {
    const std::optional<Tail> tail = tail_of(result.group, result.summary.complete());
    return if_timed(result, tail ? read(*tail) : Unknown());
}

} // namespace

const FieldTable<GroupResult>& request_fields() {
    using Result = const GroupResult&;
    static const auto table =
        FieldTable<GroupResult>()
            .add("latency.p50_ns", Unit::nanoseconds, latency<50>)
            .add("latency.p99_ns", Unit::nanoseconds, latency<99>)
            .add("latency.max_ns", Unit::nanoseconds, latency<100>)
            .add("latency.affected.p50_ns", Unit::nanoseconds,
                 paired_percentile<&RequestStats::affected, 50>)
            .add("latency.affected.p99_ns", Unit::nanoseconds,
                 paired_percentile<&RequestStats::affected, 99>)
            .add("latency.others.p50_ns", Unit::nanoseconds,
                 paired_percentile<&RequestStats::others, 50>)
            .add("latency.others.p99_ns", Unit::nanoseconds,
                 paired_percentile<&RequestStats::others, 99>)
            .add("delay.p50_ns", Unit::nanoseconds, delay<50>)
            .add("delay.p99_ns", Unit::nanoseconds, delay<99>)
            .add("delay.max_ns", Unit::nanoseconds, delay<100>)
            .add("requests.source", Unit::text,
                 [](Result one) {
                     const std::optional<LatencyStats>& jobs = one.group.latency_stats;
                     return jobs ? text(jobs->source)
                                 : if_timed(one, text(name_of(timed(one).source)));
                 })
            .add("requests.count", Unit::count,
                 [](Result one) {
                     const std::optional<LatencyStats>& jobs = one.group.latency_stats;
                     return jobs ? count(jobs->count)
                                 : if_timed(one, count(timed(one).latency.count()));
                 })
            .add("requests.unfinished", Unit::count,
                 [](Result one) {
                     const std::optional<LatencyStats>& jobs = one.group.latency_stats;
                     return jobs ? count(jobs->unfinished)
                                 : if_timed(one, count(timed(one).unanswered));
                 })
            .add("requests.backlog_ns", Unit::nanoseconds,
                 [](Result one) {
                     const std::optional<LatencyStats>& jobs = one.group.latency_stats;
                     return jobs ? ns(jobs->backlog) : Absent();
                 })
            .add("requests.stalled", Unit::count,
                 [](Result one) { return if_paired(one, count(timed(one).stalled)); })
            .add("requests.in_backlog", Unit::count,
                 [](Result one) {
                     return if_paired(one, count(timed(one).affected.count() - timed(one).stalled));
                 })
            .add("requests.affected_share", Unit::share,
                 [](Result one) {
                     const RequestStats& requests = timed(one);
                     return if_timed(one, requests.has_latency()
                                              ? static_cast<double>(requests.affected.count()) /
                                                    static_cast<double>(requests.latency.count())
                                              : FieldValue(Unknown()));
                 })
            .add("requests.unpaired", Unit::count,
                 [](Result one) { return if_timed(one, count(timed(one).unpaired)); })
            .add("requests.unread.p50_ns", Unit::nanoseconds, unread<50>)
            .add("requests.unread.p99_ns", Unit::nanoseconds, unread<99>)
            .add("requests.unread.max_ns", Unit::nanoseconds, unread<100>)
            .add("tail.cause", Unit::text,
                 [](Result one) {
                     return from_tail(one,
                                      [](const Tail& tail) { return text(name_of(tail.cause)); });
                 })
            .add("tail.count", Unit::count,
                 [](Result one) {
                     return from_tail(one, [](const Tail& tail) { return count(tail.count); });
                 })
            .add("tail.stalled_share", Unit::share,
                 [](Result one) {
                     return from_tail(
                         one, [](const Tail& tail) { return FieldValue(tail.stalled_share); });
                 })
            .add("tail.chance_share", Unit::share,
                 [](Result one) {
                     return from_tail(
                         one, [](const Tail& tail) { return FieldValue(tail.chance_share); });
                 })
            .add("tail.max_p99_ns", Unit::nanoseconds, [](Result one) {
                return from_tail(one, [](const Tail& tail) {
                    return tail.max_p99 ? ns(*tail.max_p99) : Unknown();
                });
            });
    return table;
}

} // namespace ts
