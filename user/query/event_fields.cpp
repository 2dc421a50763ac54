#include "query/event_fields.hpp"

#include "domain/enum_names.hpp"

namespace ts {
namespace {

using namespace field;

template <typename Interval> FieldTable<Interval> interval_fields() {
    return FieldTable<Interval>()
        .add("start_ns", Unit::nanoseconds, [](const Interval& one) { return ns(one.start); })
        .add("end_ns", Unit::nanoseconds, [](const Interval& one) { return ns(one.end); })
        .add("cut", Unit::flag,
             [](const Interval& one) { return one.truncated ? FieldValue(true) : Absent(); });
}

} // namespace

template <> const FieldTable<GroupInfo>& fields_of() {
    static const auto table =
        FieldTable<GroupInfo>()
            .add("path", Unit::text, [](const GroupInfo& one) { return text(one.identity.path); })
            .add("id", Unit::count, [](const GroupInfo& one) { return count(one.id); })
            .add("name", Unit::text, [](const GroupInfo& one) { return text(one.identity.name); });
    return table;
}

template <> const FieldTable<Limit>& fields_of() {
    static const auto table =
        FieldTable<Limit>()
            .add("quota_us", Unit::microseconds,
                 [](const Limit& one) { return one.quota ? us(*one.quota) : Unknown(); })
            .add("period_us", Unit::microseconds, [](const Limit& one) { return us(one.period); })
            .add("burst_us", Unit::microseconds, [](const Limit& one) { return us(one.burst); });
    return table;
}

template <> const FieldTable<Losses>& fields_of() {
    static const auto table =
        FieldTable<Losses>()
            .add("events", Unit::count,
                 [](const Losses& one) { return count(one.events + one.unstored); })
            .add("groups", Unit::count, [](const Losses& one) { return count(one.groups); })
            .add("probe_misses", Unit::count,
                 [](const Losses& one) { return count(one.probe_misses); })
            .add("requests", Unit::count, [](const Losses& one) { return count(one.requests); });
    return table;
}

template <> const FieldTable<Throttle>& fields_of() {
    static const auto table =
        interval_fields<Throttle>()
            .add("cpu", Unit::count, [](const Throttle& one) { return count(one.cpu); })
            .add("kernel_ns", Unit::nanoseconds,
                 [](const Throttle& one) { return ns(one.kernel_time); })
            .add("runnable", Unit::count, [](const Throttle& one) {
                return one.runnable ? count(*one.runnable) : Unknown();
            });
    return table;
}

template <> const FieldTable<Stall>& fields_of() {
    static const auto table =
        interval_fields<Stall>()
            .add("stopped_ns", Unit::nanoseconds, [](const Stall& one) { return ns(one.frozen); })
            .add("cpus", Unit::count, [](const Stall& one) { return count(one.cpus); })
            .add("runnable", Unit::count, [](const Stall& one) { return count(one.runnable); });
    return table;
}

template <> const FieldTable<Freeze>& fields_of() {
    static const auto table = interval_fields<Freeze>();
    return table;
}

template <> const FieldTable<Episode>& fields_of() {
    static const auto table =
        interval_fields<Episode>()
            .add("stalls", Unit::count, [](const Episode& one) { return count(one.stalls); })
            .add("stalled_ns", Unit::nanoseconds,
                 [](const Episode& one) { return ns(one.stalled); })
            .add("requests", Unit::count, [](const Episode& one) {
                return one.requests ? count(*one.requests) : Unknown();
            });
    return table;
}

template <> const FieldTable<Request>& fields_of() {
    static const auto table =
        FieldTable<Request>()
            .add("start_ns", Unit::nanoseconds, [](const Request& one) { return ns(one.start); })
            .add("end_ns", Unit::nanoseconds, [](const Request& one) { return ns(one.end); })
            .add("kind", Unit::text, [](const Request& one) { return text(name_of(one.kind)); })
            .add("unread_ns", Unit::nanoseconds,
                 [](const Request& one) { return one.unread ? ns(*one.unread) : Unknown(); })
            .add("stalls", Unit::count, [](const Request& one) { return count(one.stalls); })
            .add("stalled_ns", Unit::nanoseconds,
                 [](const Request& one) { return ns(one.stalled); })
            .add("in_backlog", Unit::flag,
                 [](const Request& one) { return FieldValue(one.in_backlog); })
            .add("connection", Unit::count, [](const Request& one) {
                return if_known(one.connection != 0, count(one.connection));
            });
    return table;
}

template <> const FieldTable<Grant>& fields_of() {
    static const auto table =
        FieldTable<Grant>()
            .add("time_ns", Unit::nanoseconds, [](const Grant& one) { return ns(one.time); })
            .add("cpu", Unit::count, [](const Grant& one) { return count(one.cpu); })
            .add("kind", Unit::text, [](const Grant& one) { return text(name_of(one.kind)); })
            .add("amount_ns", Unit::nanoseconds, [](const Grant& one) { return ns(one.amount); })
            .add("balance_ns", Unit::nanoseconds, [](const Grant& one) { return ns(one.balance); })
            .add("pool_ns", Unit::nanoseconds, [](const Grant& one) { return ns(one.pool); });
    return table;
}

template <> const FieldTable<Period>& fields_of() {
    static const auto table =
        interval_fields<Period>()
            .add("kind", Unit::text, [](const Period& one) { return text(name_of(one.kind)); })
            .add("budget_ns", Unit::nanoseconds,
                 [](const Period& one) { return if_known(!one.truncated, ns(one.budget)); })
            .add("debt_ns", Unit::nanoseconds,
                 [](const Period& one) { return if_known(!one.truncated, ns(one.debt)); })
            .add("used_ns", Unit::nanoseconds, [](const Period& one) { return ns(one.used); })
            .add("granted_ns", Unit::nanoseconds, [](const Period& one) { return ns(one.granted); })
            .add("returned_ns", Unit::nanoseconds,
                 [](const Period& one) { return ns(one.returned); })
            .add("stranded_ns", Unit::nanoseconds,
                 [](const Period& one) { return if_known(!one.truncated, ns(one.stranded)); })
            .add("peak_runnable", Unit::count,
                 [](const Period& one) { return count(one.peak_runnable); })
            .add("dry_after_ns", Unit::nanoseconds,
                 [](const Period& one) {
                     return one.exhausted_after ? ns(*one.exhausted_after) : Unknown();
                 })
            .add("periods", Unit::count,
                 [](const Period& one) { return count(one.kernel_periods); })
            .add("throttled_periods", Unit::count,
                 [](const Period& one) { return count(one.kernel_throttled_periods); })
            .add("limit_written", Unit::flag,
                 [](const Period& one) { return FieldValue(one.limit_written); });
    return table;
}

template <> const FieldTable<LimitWrite>& fields_of() {
    static const auto table =
        FieldTable<LimitWrite>()
            .add("time_ns", Unit::nanoseconds, [](const LimitWrite& one) { return ns(one.time); })
            .add_part(
                "", fields_of<Limit>(), [](const LimitWrite& one) -> auto& { return one.limit; });
    return table;
}

template <> const FieldTable<ThreadSwitch>& fields_of() {
    static const auto table =
        FieldTable<ThreadSwitch>()
            .add("time_ns", Unit::nanoseconds, [](const ThreadSwitch& one) { return ns(one.time); })
            .add("cpu", Unit::count, [](const ThreadSwitch& one) { return count(one.what.cpu); })
            .add("kind", Unit::text,
                 [](const ThreadSwitch& one) { return text(name_of(one.what.kind)); })
            .add("pid", Unit::count,
                 [](const ThreadSwitch& one) { return count(one.what.thread->pid); })
            .add("tid", Unit::count,
                 [](const ThreadSwitch& one) { return count(one.what.thread->tid); })
            .add("comm", Unit::text,
                 [](const ThreadSwitch& one) { return text(one.what.thread->comm); });
    return table;
}

template <> const FieldTable<DatedLoss>& fields_of() {
    static const auto table =
        FieldTable<DatedLoss>()
            .add("time_ns", Unit::nanoseconds, [](const DatedLoss& one) { return ns(one.time); })
            .add_part(
                "", fields_of<Losses>(), [](const DatedLoss& one) -> auto& { return one.lost; });
    return table;
}

} // namespace ts
