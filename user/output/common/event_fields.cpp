#include "output/common/event_fields.hpp"

#include "output/common/labels.hpp"

namespace ts {
namespace {

using Value = decltype(Field::value);

Value ns(Duration duration) {
    return duration.count();
}

Value ns(Time time) {
    return ns(time.time_since_epoch());
}

Value us(Duration duration) {
    return std::chrono::duration_cast<std::chrono::microseconds>(duration).count();
}

Value count(std::uint64_t number) {
    return number;
}

void add(Fields& fields, std::initializer_list<Field> more) {
    fields.insert(fields.end(), more);
}

template <typename Finding> void add_stretch(Fields& fields, const Finding& finding) {
    add(fields, {{"start_ns", ns(finding.start)}, {"end_ns", ns(finding.end)}});
    if (finding.truncated)
        add(fields, {{"cut", true}});
}

} // namespace

void add_fields(Fields& fields, const Throttle& throttle) {
    add_stretch(fields, throttle);
    add(fields, {{"cpu", count(throttle.cpu)},
                 {"kernel_ns", ns(throttle.kernel_time)},
                 {"runnable", throttle.runnable ? count(*throttle.runnable) : Value()}});
}

void add_fields(Fields& fields, const Stall& stall) {
    add_stretch(fields, stall);
    add(fields, {{"stopped_ns", ns(stall.frozen)},
                 {"cpus", count(stall.cpus)},
                 {"runnable", count(stall.runnable)}});
}

void add_fields(Fields& fields, const Freeze& freeze) {
    add_stretch(fields, freeze);
}

void add_fields(Fields& fields, const Grant& grant) {
    add(fields, {{"time_ns", ns(grant.time)},
                 {"cpu", count(grant.cpu)},
                 {"kind", name_of(grant.kind)},
                 {"amount_ns", ns(grant.amount)},
                 {"balance_ns", ns(grant.balance)},
                 {"pool_ns", ns(grant.pool)}});
}

void add_fields(Fields& fields, const Period& period) {
    add_stretch(fields, period);
    add(fields, {{"kind", name_of(period.kind)},
                 {"budget_ns", period.truncated ? Value() : ns(period.budget)},
                 {"debt_ns", period.truncated ? Value() : ns(period.debt)},
                 {"used_ns", ns(period.used)},
                 {"granted_ns", ns(period.granted)},
                 {"returned_ns", ns(period.returned)},
                 {"stranded_ns", period.truncated ? Value() : ns(period.stranded)},
                 {"peak_runnable", count(period.peak_runnable)},
                 {"dry_after_ns", period.exhausted_after ? ns(*period.exhausted_after) : Value()},
                 {"periods", count(period.kernel_periods)},
                 {"throttled_periods", count(period.kernel_throttled_periods)},
                 {"limit_written", period.limit_written}});
}

void add_fields(Fields& fields, const LimitWrite& write) {
    add(fields, {{"time_ns", ns(write.time)}});
    add_fields(fields, write.limit);
}

void add_fields(Fields& fields, const Switch& change) {
    const Thread& thread = *change.what.thread;
    add(fields, {{"time_ns", ns(change.time)},
                 {"cpu", count(change.what.cpu)},
                 {"kind", name_of(change.what.kind)},
                 {"pid", count(thread.pid)},
                 {"tid", count(thread.tid)},
                 {"comm", thread.comm}});
}

void add_fields(Fields& fields, const LossAt& loss) {
    add(fields, {{"time_ns", ns(loss.time)}});
    add_fields(fields, loss.lost);
}

void add_fields(Fields& fields, const GroupInfo& group) {
    add(fields,
        {{"path", group.identity.path}, {"id", count(group.id)}, {"name", group.identity.name}});
}

void add_fields(Fields& fields, const Limit& limit) {
    add(fields, {{"quota_us", limit.quota ? us(*limit.quota) : Value()},
                 {"period_us", us(limit.period)},
                 {"burst_us", us(limit.burst)}});
}

void add_fields(Fields& fields, const Losses& lost) {
    add(fields, {{"events", count(lost.events + lost.unstored)},
                 {"groups", count(lost.groups)},
                 {"probe_misses", count(lost.probe_misses)}});
}

} // namespace ts
