#include "app/commands/events.hpp"

#include "app/event_source.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "output/common/labels.hpp"
#include "output/format.hpp"

namespace ts {
namespace {

EventTypes default_types(const EventsOptions& options) {
    using enum EventType;
    if (options.output.format->lists_all_events_by_default)
        return {stall, freeze, throttle, period, grant, limit, thread_switch, request};
    EventTypes types{stall, limit};
    if (options.source.probes.switches)
        types.insert(thread_switch);
    if (options.source.probes.requests)
        types.insert(request);
    return types;
}

void report_problems(const EventWriter::Totals& totals, const EventTypes& types) {
    if (totals.lost != Losses{})
        warn(format("incomplete: lost {}", format_losses(totals.lost)));
    else if (totals.written == 0 && !totals.saw_a_group)
        warn("no selected cgroup had a CPU limit");
    else if (totals.written == 0)
        warn(types == EventTypes{EventType::thread_switch} && !totals.has_switches
                 ? "switches are traced only with --switches"
             : types == EventTypes{EventType::request} && !totals.has_requests
                 ? "requests are known only with --requests or --request-log"
                 : "there was no event of the chosen types");
    if (totals.end.command && totals.end.command->failed())
        warn(format_command(*totals.end.command));
}

} // namespace

ExitStatus run_events(const EventsOptions& options) {
    check_source(options.source, options.output);
    refuse_if(options.source.probes.stack_rate != 0 && options.source.save.empty(),
              "events does not list samples, so --stacks needs --save FILE",
              "To see which code ran, use throttlescope profile.");
    const EventTypes types = options.types.value_or(default_types(options));
    Output output(options.output.path);
    const std::unique_ptr<EventWriter> writer = options.output.format->events(output, types);
    const ExitStatus status = analyse(options.source, *writer, output).status;
    output.flush();
    report_problems(writer->totals(), types);
    return status;
}

} // namespace ts
