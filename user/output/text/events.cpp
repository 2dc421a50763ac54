#include "output/text/events.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "output/common/labels.hpp"
#include "output/export/csv.hpp"
#include "output/json/summary.hpp"

namespace ts {
namespace {

template <typename Finding> std::string length_of(const Finding& finding) {
    return (finding.truncated ? "at least " : "") + format_duration(finding.end - finding.start);
}

std::string describe(const Throttle& throttle) {
    return format("{} on CPU {} · cpu.stat gained {}", length_of(throttle), throttle.cpu,
                  format_duration(throttle.kernel_time));
}

std::string describe(const Stall& stall) {
    return format("{} on {} · frozen for {} · {} runnable", length_of(stall),
                  format_count(stall.cpus, "CPU"), format_duration(stall.frozen),
                  format_count(stall.runnable, "thread"));
}

std::string describe(const Freeze& freeze) {
    return length_of(freeze);
}

std::string describe(const Grant& grant) {
    return format("{} of {} {} CPU {}", name_of(grant.kind), format_duration(grant.amount),
                  grant.kind == GrantKind::returned ? "from" : "to", grant.cpu);
}

std::string describe(const Period& period) {
    if (period.truncated)
        return format("{} · seen only in part", period.kind == PeriodKind::ok ? "ok" : "stalled");
    std::string text = format("{} · used {} of {}", name_of(period.kind),
                              format_duration(period.used), format_duration(period.budget));
    if (period.exhausted_after)
        text += " · dry after " + format_duration(*period.exhausted_after);
    if (period.kind == PeriodKind::starved)
        text += format(" · {} stranded", format_duration(period.stranded));
    return text + format(" · up to {} runnable", period.peak_runnable);
}

std::string describe(const LimitWrite& write) {
    return format_limit(write.limit);
}

std::string describe(const Switch& change) {
    const Thread& thread = *change.what.thread;
    return format("{} ({}) {} on CPU {}", printable(thread.comm), thread.tid,
                  name_of(change.what.kind), change.what.cpu);
}

std::string describe(const LossAt& loss) {
    return format_losses(loss.lost);
}

} // namespace

template <typename Finding>
void EventLines::write(std::string_view type, const GroupInfo* group, Time time,
                       const Finding& finding) {
    const WallTime wall = to_wall_time(time, unix_offset());
    if (format_ == Format::text)
        return output().write(format("{}  {:<8}  {}  {}\n", format_time_of_day(wall, 6), type,
                                     group != nullptr ? printable(group->identity.name) : "-",
                                     describe(finding)));
    fields_.clear();
    if (group != nullptr)
        add_fields(fields_, *group);
    fields_.push_back({"unix_ns", wall.time_since_epoch().count()});
    add_fields(fields_, finding);
    output().write(format_ == Format::json ? event_json(type, fields_)
                                           : csv_row(type, wall, fields_));
}

template <typename Finding>
void EventLines::show(EventType type, const GroupInfo& group, Time time, const Finding& finding) {
    if (takes(type))
        write(event_type_names()[static_cast<std::size_t>(type)], &group, time, finding);
}

void EventLines::on_start(Time start, const Host& host) {
    EventView::on_start(start, host);
    if (format_ == Format::csv)
        output().write(csv_header());
}

void EventLines::on_loss(Time time, const Losses& lost) {
    EventView::on_loss(time, lost);
    write("loss", nullptr, time, LossAt{time, lost});
}

void EventLines::on_limit(const GroupInfo& group, Time time) {
    show(EventType::limit, group, time, LimitWrite{time, group.limit});
}

void EventLines::on_switch(const GroupInfo& group, Time time, const event::Switched& switched) {
    show(EventType::thread_switch, group, time, Switch{time, switched});
}

void EventLines::on_throttle(const GroupInfo& group, const Throttle& throttle) {
    show(EventType::throttle, group, throttle.start, throttle);
}

void EventLines::on_stall(const GroupInfo& group, const Stall& stall) {
    show(EventType::stall, group, stall.start, stall);
}

void EventLines::on_freeze(const GroupInfo& group, const Freeze& freeze) {
    show(EventType::freeze, group, freeze.start, freeze);
}

void EventLines::on_grant(const GroupInfo& group, const Grant& grant) {
    show(EventType::grant, group, grant.time, grant);
}

void EventLines::on_period(const GroupInfo& group, const Period& period) {
    show(EventType::period, group, period.start, period);
}

} // namespace ts
