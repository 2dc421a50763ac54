#include "query/summary_fields.hpp"

#include "analysis/summary/verdict.hpp"
#include "base/units.hpp"
#include "domain/enum_names.hpp"
#include "query/request_fields.hpp"

namespace ts {
namespace {

using namespace field;
using namespace std::chrono_literals;

FieldValue share_of(Duration part, Duration whole) {
    return ratio(part, whole);
}

FieldValue share_of(std::uint64_t part, std::uint64_t whole) {
    return static_cast<double>(part) / static_cast<double>(std::max<std::uint64_t>(whole, 1));
}

FieldValue millicores(Duration cpu_time, Duration span) {
    return 1000 * ratio(cpu_time, span);
}

} // namespace

template <> const FieldTable<Host>& fields_of() {
    static const auto table =
        FieldTable<Host>()
            .add("host", Unit::text, [](const Host& one) { return text(one.name); })
            .add("kernel", Unit::text, [](const Host& one) { return text(one.kernel); })
            .add("model", Unit::text, [](const Host& one) { return text(name_of(one.model)); })
            .add("cpus", Unit::count, [](const Host& one) { return count(one.cpus); })
            .add("tick_ns", Unit::nanoseconds, [](const Host& one) { return ns(one.tick); })
            .add("slice_ns", Unit::nanoseconds, [](const Host& one) { return ns(one.slice); });
    return table;
}

template <> const FieldTable<Summary>& fields_of() {
    static const auto table =
        FieldTable<Summary>()
            .add("schema", Unit::count,
                 [](const Summary& /*one*/) { return count(json_schema_version); })
            .add("type", Unit::text, [](const Summary& /*one*/) { return text("summary"); })
            .add_part(
                "", fields_of<Host>(), [](const Summary& one) -> auto& { return one.host; })
            .add("start_ns", Unit::nanoseconds, [](const Summary& one) { return ns(one.start); })
            .add("start_unix_ns", Unit::nanoseconds,
                 [](const Summary& one) { return ns(one.wall_start); })
            .add("duration_ns", Unit::nanoseconds,
                 [](const Summary& one) { return ns(one.duration); })
            .add("complete", Unit::flag,
                 [](const Summary& one) { return FieldValue(one.complete()); })
            .add("truncated", Unit::flag,
                 [](const Summary& one) { return FieldValue(one.truncated); })
            .add_part(
                "lost.", fields_of<Losses>(), [](const Summary& one) -> auto& { return one.lost; })
            .add("lost.samples", Unit::count,
                 [](const Summary& one) {
                     return one.host.sample_interval > Duration() || one.lost_samples > 0
                                ? count(one.lost_samples)
                                : Absent();
                 })
            .add("sample_interval_ns", Unit::nanoseconds, [](const Summary& one) {
                return one.host.sample_interval > Duration() ? ns(one.host.sample_interval)
                                                             : Absent();
            });
    return table;
}

template <> const FieldTable<DurationStats>& fields_of() {
    static const auto table =
        FieldTable<DurationStats>()
            .add("count", Unit::count,
                 [](const DurationStats& one) { return count(one.lengths.count()); })
            .add("open", Unit::count, [](const DurationStats& one) { return count(one.open); })
            .add("total_ns", Unit::nanoseconds,
                 [](const DurationStats& one) { return ns(one.total); })
            .add("p50_ns", Unit::nanoseconds,
                 [](const DurationStats& one) { return ns(one.at(50)); })
            .add("p99_ns", Unit::nanoseconds,
                 [](const DurationStats& one) { return ns(one.at(99)); })
            .add("max_ns", Unit::nanoseconds,
                 [](const DurationStats& one) { return count(one.lengths.max()); });
    return table;
}

template <> const FieldTable<GrantCounters>& fields_of() {
    static const auto table =
        FieldTable<GrantCounters>()
            .add("throttles.count", Unit::count,
                 [](const GrantCounters& one) { return count(one.throttles); })
            .add("throttles.kernel_ns", Unit::nanoseconds,
                 [](const GrantCounters& one) { return ns(one.kernel_time); })
            .add("grants.count", Unit::count,
                 [](const GrantCounters& one) { return count(one.grants()); })
            .add("grants.slices", Unit::count,
                 [](const GrantCounters& one) { return count(one.slices); })
            .add("grants.refills", Unit::count,
                 [](const GrantCounters& one) { return count(one.refills); })
            .add("grants.returns", Unit::count,
                 [](const GrantCounters& one) { return count(one.returns); })
            .add("grants.granted_ns", Unit::nanoseconds,
                 [](const GrantCounters& one) { return ns(one.granted); })
            .add("grants.returned_ns", Unit::nanoseconds,
                 [](const GrantCounters& one) { return ns(one.returned); });
    return table;
}

template <> const FieldTable<ThreadResult>& fields_of() {
    static const auto table =
        FieldTable<ThreadResult>()
            .add("cpu_ns", Unit::nanoseconds,
                 [](const ThreadResult& one) { return ns(one.times.cpu); })
            .add("cpu_in_stalled_periods_ns", Unit::nanoseconds,
                 [](const ThreadResult& one) { return ns(one.times.cpu_in_stalled_periods); })
            .add("stalled_ns", Unit::nanoseconds,
                 [](const ThreadResult& one) {
                     return if_known(one.measures_waits, ns(one.times.stalled));
                 })
            .add("held_ns", Unit::nanoseconds,
                 [](const ThreadResult& one) {
                     return if_known(one.measures_waits, ns(one.times.other_limit_wait));
                 })
            .add("queued_ns", Unit::nanoseconds, [](const ThreadResult& one) {
                return if_known(one.measures_waits, ns(one.times.run_queue_wait));
            });
    return table;
}

template <> const FieldTable<GroupResult>& fields_of() {
    static const auto table =
        FieldTable<GroupResult>()
            .add_part(
                "", fields_of<GroupInfo>(),
                [](const GroupResult& one) -> auto& { return one.group.info; })
            .add_part(
                "", fields_of<Limit>(),
                [](const GroupResult& one) -> auto& { return one.group.info.limit; })
            .add("removed", Unit::flag,
                 [](const GroupResult& one) { return FieldValue(one.group.removed); })
            .add("usage_ns", Unit::nanoseconds,
                 [](const GroupResult& one) { return ns(one.group.stats.usage); })
            .add("periods", Unit::count,
                 [](const GroupResult& one) { return count(one.group.stats.periods); })
            .add("throttled_periods", Unit::count,
                 [](const GroupResult& one) { return count(one.group.stats.throttled_periods); })
            .add("stalled_periods", Unit::count,
                 [](const GroupResult& one) { return count(one.group.stats.stalled_periods); })
            .add("starved_periods", Unit::count,
                 [](const GroupResult& one) { return count(one.group.stats.starved_periods); })
            .add("stalled_share", Unit::share,
                 [](const GroupResult& one) {
                     return share_of(one.group.stats.stalls.total, one.elapsed);
                 })
            .add_part(
                "stalls.", fields_of<DurationStats>(),
                [](const GroupResult& one) -> auto& { return one.group.stats.stalls; })
            .add_part(
                "stops.", fields_of<DurationStats>(),
                [](const GroupResult& one) -> auto& { return one.group.stats.freezes; })
            .add_part(
                "", request_fields(), [](const GroupResult& one) -> auto& { return one; })
            .add_part("", fields_of<GrantCounters>(),
                      [](const GroupResult& one) { return one.group.stats.grant_counters(); })
            .add("runnable.p50", Unit::count,
                 [](const GroupResult& one) {
                     return if_known(one.group.stats.runnable_at_stall.count() > 0,
                                     count(one.group.stats.runnable_at_stall.at(50)));
                 })
            .add("runnable.max", Unit::count,
                 [](const GroupResult& one) { return count(one.group.stats.max_runnable); })
            .add("millicores.p50", Unit::millicores,
                 [](const GroupResult& one) { return count(one.group.stats.rates.at(50)); })
            .add("millicores.p99", Unit::millicores,
                 [](const GroupResult& one) { return count(one.group.stats.rates.at(99)); })
            .add("millicores.max", Unit::millicores,
                 [](const GroupResult& one) { return count(one.group.stats.rates.at(100)); })
            .add("spikes.count", Unit::count,
                 [](const GroupResult& one) { return count(one.group.stats.peak_cpu.count()); })
            .add("spikes.cpu_p50_ns", Unit::nanoseconds,
                 [](const GroupResult& one) { return count(one.group.stats.peak_cpu.at(50)); })
            .add("spikes.delay_p50_ns", Unit::nanoseconds,
                 [](const GroupResult& one) { return count(one.group.stats.peak_delay.at(50)); })
            .add("spikes.delay_max_ns", Unit::nanoseconds,
                 [](const GroupResult& one) { return count(one.group.stats.peak_delay.max()); })
            .add_part("threads.", fields_of<ThreadResult>(),
                      [](const GroupResult& one) {
                          return ThreadResult{one.group.stats.attribution.total,
                                              one.summary.host.measures_waits};
                      })
            .add("verdict.kind", Unit::text,
                 [](const GroupResult& one) {
                     return text(verdict_info(verdict_of(one.group, one.summary.complete())).name);
                 })
            .add_derived("limit_millicores", Unit::millicores,
                         [](const GroupResult& one) {
                             return millicores(one.group.info.limit.quota.value_or(0ns),
                                               one.group.info.limit.period);
                         })
            .add_derived("usage_millicores", Unit::millicores,
                         [](const GroupResult& one) {
                             return millicores(one.group.stats.usage, one.group.observed);
                         })
            .add_derived("stalled_time_share", Unit::share,
                         [](const GroupResult& one) {
                             return share_of(one.group.stats.stalls.total, one.group.observed);
                         })
            .add_derived("frozen_time_share", Unit::share,
                         [](const GroupResult& one) {
                             return share_of(one.group.stats.freezes.total, one.group.observed);
                         })
            .add_derived("throttled_period_share", Unit::share,
                         [](const GroupResult& one) {
                             return FieldValue(one.group.stats.throttled_share());
                         })
            .add_derived("stalled_period_share", Unit::share,
                         [](const GroupResult& one) {
                             return share_of(one.group.stats.stalled_periods,
                                             one.group.stats.periods);
                         })
            .add_derived("requests_per_second", Unit::count,
                         [](const GroupResult& one) {
                             const RequestStats& requests = one.group.stats.requests;
                             return if_known(requests.has_latency(),
                                             static_cast<double>(requests.latency.count()) *
                                                 ratio(1s, one.group.observed));
                         })
            .add_derived("stalls_per_second", Unit::count, [](const GroupResult& one) {
                return FieldValue(static_cast<double>(one.group.stats.stalls.lengths.count()) *
                                  ratio(1s, one.group.observed));
            });
    return table;
}

double number_of(const GroupResult& result, std::string_view name) {
    return number_in(fields_of<GroupResult>().at(name).read(result)).value_or(0);
}

} // namespace ts
