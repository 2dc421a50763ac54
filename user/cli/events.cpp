#include "base/format.hpp"
#include "cli/session.hpp"
#include "view/words.hpp"

namespace ts {
namespace {

struct Settings {
    TraceOptions trace;
    OutputOptions output;
    std::optional<std::set<EventType>> types;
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

ExitStatus run(Settings settings) {
    if (!settings.types)
        add_types(settings, settings.output.format == Format::json ? "all" : "stall,limit");
    Output output(settings.output.path);
    EventLines lines(output, settings.output.format, *settings.types);
    const auto command = trace_kernel(settings.trace, lines, output);
    output.flush();

    if (lines.lost() != Losses{})
        warn(format("incomplete: lost {}", show_losses(lines.lost())));
    else if (lines.lines() == 0)
        warn(lines.saw_a_group() ? "nothing of the chosen types happened"
                                 : "no cgroup that was traced had a CPU limit");
    if (command && command->failed())
        warn(show_command(*command));
    return status_for(command);
}

} // namespace

Command events_command() {
    const auto settings = std::make_shared<Settings>();
    Command command;
    command.name = "events";
    command.summary = "A line for each stall, stop, throttle, period, grant or limit";
    add_trace_options(command, settings->trace);
    command.add("View", {{"--type", "LIST",
                          "which of stall, stop, throttle, period, grant and limit, or all "
                          "(default stall,limit; all in JSON). Losses are always shown",
                          [=](const std::string& text) { add_types(*settings, text); }}});
    add_output_options(command, settings->output);
    add_probe_options(command, settings->trace.probes);
    command.examples = {
        {"throttlescope events --type stall,period", "each stall and period as it ends"},
        {"throttlescope events --pid 4242 --type grant,throttle", "the pool being handed out"},
        {"throttlescope events --json --duration 10s -o events.json", "everything, for a script"}};
    command.run = [=] { return run(*settings); };
    return command;
}

} // namespace ts
