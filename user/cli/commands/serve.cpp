#include "app/commands/serve.hpp"
#include "base/units.hpp"
#include "cli/commands/all_commands.hpp"
#include "cli/parser/common_options.hpp"

namespace ts {
namespace {

using Text = const std::string&;

// `last_given` gets the name of each option that is given, except for --flight-dir.
std::vector<Option> flight_options(FlightOptions& flight, std::string& last_given) {
    std::vector<Option> options{
        {"--trigger", "TEST",
         "Write a group's trace when this happens: 'stall>50ms', 'freeze>50ms' or 'request>100ms'. "
         "You can repeat "
         "this option.",
         [&](Text text) { flight.triggers.push_back(parse_trigger(text)); }},
        {"--keep", "TIME", "How much time before the trigger a trace includes (default 60s).",
         [&](Text text) { flight.keep = parse_seconds(text); }},
        {"--after", "TIME", "How much time after the trigger a trace includes (default 5s).",
         [&](Text text) { flight.after = parse_seconds(text); }},
        {"--cool-down", "TIME", "Minimum time between two traces of one workload (default 5m).",
         [&](Text text) { flight.cool_down = parse_seconds(text); }},
        {"--max-disk", "SIZE",
         "Disk limit (default 1G). The workload that uses the most space loses its oldest trace "
         "first.",
         [&](Text text) { flight.max_disk = parse_size(text, 16U << 10U); }},
        {"--max-memory", "SIZE",
         "Memory limit for the kept events (default 16M). When it is reached, traces include less "
         "time than --keep.",
         [&](Text text) { flight.max_memory = parse_size(text, 64U << 10U); }}};
    for (Option& option : options) {
        option.set = [&last_given, name = option.names, set = option.set](Text text) {
            set(text);
            last_given = name;
        };
    }
    options.insert(options.begin(),
                   {"--flight-dir", "DIR",
                    "Write traces to this folder, on a trigger or on SIGUSR1.", [&](Text text) {
                        refuse_if(text.empty(), "the folder's name is empty");
                        flight.folder = text;
                    }});
    return options;
}

} // namespace

Command serve_command() {
    const auto options = std::make_shared<ServeOptions>();
    Command command;
    command.name = "serve";
    command.summary = "Export metrics for Prometheus, and run a flight recorder";
    const auto flight_option = std::make_shared<std::string>();
    command.add("Metrics",
                {{"--listen", "ADDRESS",
                  "Listen on this address (default 127.0.0.1:9779). :9779 means every address.",
                  [=](Text text) { options->address = parse_address(text); }},
                 {"--expire", "TIME",
                  "Drop a group's series this long after the group is removed (default 5m).",
                  [=](Text text) { options->metrics.expiry = parse_seconds(text); }},
                 {"--max-groups", "N",
                  "Maximum number of cgroups with their own series (default 2000). The others "
                  "share one series.",
                  [=](Text text) {
                      options->metrics.max_series = static_cast<std::size_t>(parse_positive(text));
                  }},
                 {"--sizing", "",
                  "Also export what rightsize needs: how long each container would have stalled "
                  "under other limits. This includes containers with no limit.",
                  [=](Text) { options->metrics.sizing = true; }}});
    command.add("Flight recorder", flight_options(options->flight, *flight_option));
    add_selectors(command, options->source.select, options->source.host_root);
    add_requests_option(command, options->source.probes);
    add_stacks_options(command, options->source.probes);
    command.add("Ending (by default on Ctrl-C or SIGTERM)", {duration_option(options->source)});
    add_probe_options(command, options->source.probes);
    command.examples = {
        {"throttlescope serve --listen :9779",
         "Export metrics to a Prometheus on another machine."},
        {"throttlescope serve --listen :9779 --sizing", "Also collect the data for rightsize."},
        {"throttlescope serve --flight-dir /var/lib/throttlescope --trigger 'stall>50ms'",
         "Also keep a trace of the minute before each long stall."}};
    command.run = [=] {
        refuse_if(options->flight.folder.empty() && !flight_option->empty(),
                  *flight_option + " needs --flight-dir DIR");
        refuse_if(!options->source.probes.requests &&
                      std::ranges::count(options->flight.triggers, Trigger::On::request,
                                         &Trigger::on) > 0,
                  "a trigger on requests needs --requests");
        refuse_if(options->source.probes.stack_rate != 0 && options->flight.folder.empty(),
                  "--stacks needs --flight-dir DIR, because samples go only into traces");
        return run_serve(*options);
    };
    return command;
}

} // namespace ts
