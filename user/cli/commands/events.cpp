#include "output/text/events.hpp"
#include "app/event_source.hpp"
#include "base/format.hpp"
#include "output/common/labels.hpp"
#include "output/export/perfetto.hpp"

namespace ts {
namespace {

struct Settings {
    SourceOptions trace;
    OutputOptions output;
    std::optional<EventTypes> types;
};

void add_types(Settings& settings, const std::string& list) {
    std::vector<std::string> names = event_type_names();
    names.emplace_back("loss"); // always shown, but no mistake to ask for
    auto& types = settings.types ? *settings.types : settings.types.emplace();
    for (const std::size_t choice : parse_choices(list, names)) {
        if (choice < event_type_names().size())
            types.insert(static_cast<EventType>(choice));
    }
}

void comment_on(const EventView::Totals& tally, const EventTypes& types) {
    if (tally.lost != Losses{})
        warn(format("incomplete: lost {}", format_losses(tally.lost)));
    else if (tally.shown == 0 && !tally.saw_a_group)
        warn("no selected cgroup had a CPU limit");
    else if (tally.shown == 0)
        warn(types == EventTypes{EventType::thread_switch} && !tally.has_switches
                 ? "switches are traced only with --switches"
                 : "nothing of the chosen types happened");
    if (tally.end.command && tally.end.command->failed())
        warn(format_command(*tally.end.command));
}

ExitStatus run(Settings settings) {
    check_source(settings.trace, settings.output);
    const Format format = settings.output.format;
    if (!settings.types)
        add_types(settings, format != Format::text           ? "all"
                            : settings.trace.probes.switches ? "stall,limit,switch"
                                                             : "stall,limit");
    Output output(settings.output.path);
    std::unique_ptr<EventView> view;
    if (format == Format::perfetto)
        view = std::make_unique<Perfetto>(output, *settings.types);
    else
        view = std::make_unique<EventLines>(output, format, *settings.types);
    const ExitStatus status = analyse(settings.trace, *view, output).status;
    output.flush();
    comment_on(view->tally(), *settings.types);
    return status;
}

} // namespace

Command events_command() {
    const auto settings = std::make_shared<Settings>();
    Command command;
    command.name = "events";
    command.summary = "A line for each stall, stop, throttle, period, grant or limit";
    add_source_options(command, settings->trace);
    command.add("View", {{"--type", "LIST",
                          "which of stall, stop, throttle, period, grant, limit and switch, or all "
                          "(default stall,limit; all in other formats). Losses are always shown",
                          [=](const std::string& text) { add_types(*settings, text); },
                          event_type_names()}});
    add_output_options(command, settings->output,
                       {Format::text, Format::json, Format::csv, Format::perfetto});
    add_probe_options(command, settings->trace.probes);
    command.examples = {
        {"throttlescope events --type stall,period", "each stall and period as it ends"},
        {"throttlescope events --pid 4242 --type grant,throttle", "the pool being handed out"},
        {"throttlescope events --json --duration 10s -o events.json", "everything, for a script"},
        {"throttlescope events node.trace --format perfetto -o node.json",
         "a timeline for Perfetto"}};
    command.run = [=] { return run(*settings); };
    return command;
}

} // namespace ts
