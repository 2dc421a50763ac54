#include "view/event_lines.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "view/json.hpp"
#include "view/words.hpp"

namespace ts {
namespace {

template <typename Finding> std::string length_of(const Finding& finding) {
    return (finding.cut ? "at least " : "") + show_duration(finding.end - finding.start);
}

std::string describe(const Throttle& throttle) {
    return format("{} on CPU {} · cpu.stat gained {}", length_of(throttle), throttle.cpu,
                  show_duration(throttle.kernel_time));
}

std::string describe(const Stall& stall) {
    return format("{} on {} · frozen for {} · {} runnable", length_of(stall),
                  show_count(stall.cpus, "CPU"), show_duration(stall.stopped),
                  show_count(stall.runnable, "thread"));
}

std::string describe(const Stop& stop) {
    return length_of(stop);
}

std::string describe(const Grant& grant) {
    return format("{} of {} {} CPU {}", name_of(grant.kind), show_duration(grant.amount),
                  grant.kind == GrantKind::returned ? "from" : "to", grant.cpu);
}

std::string describe(const Period& period) {
    if (period.cut)
        return format("{} · seen only in part", period.kind == PeriodKind::ok ? "ok" : "stalled");
    std::string text = format("{} · used {} of {}", name_of(period.kind),
                              show_duration(period.used), show_duration(period.budget));
    if (period.dry_after)
        text += " · dry after " + show_duration(*period.dry_after);
    if (period.kind == PeriodKind::starved)
        text += format(" · {} stranded", show_duration(period.stranded));
    return text + format(" · up to {} runnable", period.peak_runnable);
}

} // namespace

const std::vector<std::string>& event_type_names() {
    static const std::vector<std::string> names{"stall",  "stop",  "throttle",
                                                "period", "grant", "limit"};
    return names;
}

std::string EventLines::text(Time time, std::string_view type, std::string_view name,
                             std::string_view detail) const {
    return format("{}  {:<8}  {}  {}\n",
                  show_time_of_day(WallTime(time.time_since_epoch() + unix_offset_), 6), type,
                  printable(name), detail);
}

void EventLines::write(const std::string& line) {
    ++lines_;
    output_.write(line);
}

template <typename Finding>
void EventLines::show(EventType type, const GroupInfo& group, Time time, const Finding& finding) {
    if (!types_.contains(type))
        return;
    write(format_ == Format::json ? event_json(group, finding, unix_offset_)
                                  : text(time, event_type_names()[static_cast<std::size_t>(type)],
                                         group.identity.name, describe(finding)));
}

void EventLines::on_loss(Time time, const Losses& lost) {
    lost_ += lost;
    write(format_ == Format::json ? loss_json(time, lost, unix_offset_)
                                  : text(time, "loss", "-", show_losses(lost)));
}

void EventLines::on_limit(const GroupInfo& group, Time time) {
    if (!types_.contains(EventType::limit))
        return;
    write(format_ == Format::json
              ? limit_json(group, time, unix_offset_)
              : text(time, "limit", group.identity.name, show_limit(group.limit)));
}

void EventLines::on_throttle(const GroupInfo& group, const Throttle& throttle) {
    show(EventType::throttle, group, throttle.start, throttle);
}

void EventLines::on_stall(const GroupInfo& group, const Stall& stall) {
    show(EventType::stall, group, stall.start, stall);
}

void EventLines::on_stop(const GroupInfo& group, const Stop& stop) {
    show(EventType::stop, group, stop.start, stop);
}

void EventLines::on_grant(const GroupInfo& group, const Grant& grant) {
    show(EventType::grant, group, grant.time, grant);
}

void EventLines::on_period(const GroupInfo& group, const Period& period) {
    show(EventType::period, group, period.start, period);
}

} // namespace ts
