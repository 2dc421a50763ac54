#include "output/text/events.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "domain/enum_names.hpp"
#include "output/common/event_line_writer.hpp"
#include "output/common/labels.hpp"

namespace ts {
namespace {

template <typename Result> std::string length_of(const Result& result) {
    return (result.truncated ? "at least " : "") + format_duration(result.end - result.start);
}

std::string describe(const Throttle& throttle) {
    return format("{} on CPU {} · cpu.stat counted {}", length_of(throttle), throttle.cpu,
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
        return format("{} · only a part of it was traced",
                      period.kind == PeriodKind::ok ? "ok" : "stalled");
    std::string text = format("{} · used {} of {}", name_of(period.kind),
                              format_duration(period.used), format_duration(period.budget));
    if (period.exhausted_after)
        text += " · quota exhausted after " + format_duration(*period.exhausted_after);
    if (period.kind == PeriodKind::starved)
        text += format(" · {} unused on other CPUs", format_duration(period.stranded));
    return text + format(" · up to {} runnable", period.peak_runnable);
}

std::string describe(const Episode& episode) {
    return format("{} · {} took {}", length_of(episode), format_count(episode.stalls, "stall"),
                  format_duration(episode.stalled));
}

std::string describe(const Request& request) {
    const std::string length = format_duration(request.end - request.start);
    std::string text = request.kind == RequestKind::answered ? length
                       : request.kind == RequestKind::unanswered
                           ? "no reply after " + length
                           : "reply unknown, because requests overlap";
    if (request.unread)
        text += " · unread for " + format_duration(*request.unread);
    if (request.stalls > 0)
        text += format(" · {} in {}", format_duration(request.stalled),
                       format_count(request.stalls, "stall"));
    return request.in_backlog ? text + " · in the backlog of a stall" : text;
}

std::string describe(const LimitWrite& write) {
    return format_limit(write.limit);
}

std::string describe(const ThreadSwitch& change) {
    const Thread& thread = *change.what.thread;
    return format("{} ({}) {} on CPU {}", printable(thread.comm), thread.tid,
                  name_of(change.what.kind), change.what.cpu);
}

std::string describe(const DatedLoss& loss) {
    return format_losses(loss.lost);
}

struct TextLines {
    static std::string header() { return {}; }

    template <typename Result>
    static std::string line(const EventHead& head, const Result& result) {
        return format("{}  {:<8}  {}  {}\n", format_time_of_day(head.time, 6), head.label,
                      head.group != nullptr ? printable(head.group->identity.name) : "-",
                      describe(result));
    }
};

} // namespace

std::unique_ptr<EventWriter> make_text_event_writer(Output& output, const EventTypes& types) {
    return make_event_writer<EventLineWriter<TextLines>>(output, types);
}

} // namespace ts
