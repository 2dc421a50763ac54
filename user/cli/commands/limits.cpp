#include "app/commands/limits.hpp"
#include "base/units.hpp"
#include "cli/commands/all_commands.hpp"
#include "cli/parser/common_options.hpp"

namespace ts {

Command limits_command() {
    const auto options = std::make_shared<LimitsOptions>();
    Command command;
    command.name = "limits";
    command.summary =
        "List every limit on the node, with its CPU request and counters, without root or BPF";
    using Text = const std::string&;
    add_selectors(command, options->select, options->host_root);
    command.add("View",
                {{"--interval", "TIME",
                  "How long to measure the counters for (default 1s). With 0, they are left out.",
                  [=](Text text) { options->interval = parse_seconds(text); }},
                 {"--watch", "", "Sample the counters about once per period, and draw them.",
                  [=](Text /*none*/) { options->watch = true; }},
                 {"--duration", "TIME", "How long to watch for.",
                  [=](Text text) { options->duration = parse_run_time(text); }},
                 top_option(options->view, "How many groups to draw (default 5).")});
    command.add("Converting Kubernetes settings to the values of cgroup files",
                {{"--request", "CPU", "A container's CPU request, such as 300m.",
                  [=](Text text) { options->request = parse_millicores(text); }},
                 {"--limit", "CPU", "The container's CPU limit.",
                  [=](Text text) { options->limit = parse_millicores(text); }},
                 {"--period", "TIME", "The node's period (default 100ms).",
                  [=](Text text) { options->period = parse_period(text); }}});
    add_output_options(command, options->output, formats_with(&Format::limits));
    command.examples = {
        {"throttlescope limits", "List the limits. This also works inside a container."},
        {"throttlescope limits --pod shop/checkout --watch",
         "Watch a pod's usage rise and fall, without tracing."},
        {"throttlescope limits --request 300m --limit 1200m",
         "Show the cgroup values for these Kubernetes settings."}};
    command.run = [=] { return run_limits(*options); };
    return command;
}

} // namespace ts
