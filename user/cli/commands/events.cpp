#include "app/commands/events.hpp"
#include "cli/commands/all_commands.hpp"
#include "cli/parser/common_options.hpp"

namespace ts {
namespace {

void add_types(EventsOptions& options, const std::string& list) {
    std::vector<std::string> names = event_type_labels();
    names.emplace_back("loss"); // Losses are always shown, but asking for them is not a mistake.
    auto& types = options.types ? *options.types : options.types.emplace();
    for (const std::size_t choice : parse_choices(list, names)) {
        if (choice < event_type_labels().size())
            types.insert(static_cast<EventType>(choice));
    }
}

} // namespace

Command events_command() {
    const auto options = std::make_shared<EventsOptions>();
    Command command;
    command.name = "events";
    command.summary = "Print a line for each stall, request, period, grant or other event";
    add_source_options(command, options->source);
    command.add("View", {{"--type", "LIST",
                          "Events to show: stall, freeze, throttle, period, grant, limit, switch, "
                          "episode, request or all. The "
                          "default is stall,limit for text, and all but episode for other formats. "
                          "Losses are always shown.",
                          [=](const std::string& text) { add_types(*options, text); },
                          event_type_labels()}});
    add_output_options(command, options->output, formats_with(&Format::events));
    add_probe_options(command, options->source.probes);
    command.examples = {{"throttlescope events --type stall,period",
                         "Print each stall and each period when it ends."},
                        {"throttlescope events --pid 4242 --type grant,throttle",
                         "Watch the kernel hand out one process's quota."},
                        {"throttlescope events --json --duration 10s -o events.json",
                         "Save every event for a script."},
                        {"throttlescope events node.trace --format perfetto -o node.json",
                         "Convert a trace to a timeline for Perfetto."}};
    command.run = [=] { return run_events(*options); };
    return command;
}

} // namespace ts
