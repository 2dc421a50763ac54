#include "app/commands/live.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/commands/all_commands.hpp"
#include "cli/parser/common_options.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

Duration parse_interval(const std::string& text) {
    const Duration interval = parse_seconds(text);
    if (interval < 10ms)
        throw Error(ExitStatus::usage, format("{} is shorter than 10ms", quote(text)),
                    "For single stalls, use throttlescope events.");
    return interval;
}

} // namespace

Command live_command() {
    const auto options = std::make_shared<LiveOptions>();
    Command command;
    command.name = "live";
    command.summary =
        "Show histograms of each limited cgroup's stalls, for each interval and in total";
    using Text = const std::string&;
    add_source_options(command, options->source);
    command.add("View",
                {{"--interval", "TIME", "How often to print (default 1s).",
                  [=](Text text) { options->interval = parse_interval(text); }},
                 top_option(options->view, "Show the N worst groups. The default is 3 for an "
                                           "interval, 10 for the total, and all in JSON."),
                 histogram_option(options->view, "latency,stall,exhausted"),
                 per_thread_option(options->view),
                 {"--per-cpu", "", "Show the grants and throttles of each CPU.",
                  [=](Text /*none*/) { options->view.per_cpu = true; }}});
    add_gate_option(command, options->gate);
    add_output_options(command, options->output, formats_with(&Format::live));
    add_probe_options(command, options->source.probes);
    command.examples = {{"throttlescope", "Trace every limited cgroup on the node, until Ctrl-C."},
                        {"throttlescope --pid 4242 --hist all --per-cpu",
                         "Show every detail of one process's cgroup."},
                        {"throttlescope --cgroup kubepods.slice --duration 30s --json -o pods.json",
                         "Trace all pods for 30 seconds, for a script."},
                        {"throttlescope --limit 500m -- make -j8",
                         "See what a limit of half a CPU does to a command."},
                        {"throttlescope live node.trace --from 12:04 --duration 20s",
                         "Show a part of a trace, second by second."}};
    command.run = [=] { return run_live(*options); };
    return command;
}

} // namespace ts
