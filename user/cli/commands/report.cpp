#include "app/commands/report.hpp"
#include "cli/commands/all_commands.hpp"
#include "cli/parser/common_options.hpp"

namespace ts {

Command report_command() {
    return report_command_with(std::make_shared<ReportOptions>());
}

Command report_command_with(const std::shared_ptr<ReportOptions>& options) {
    Command command;
    command.name = "report";
    command.summary =
        "Say why each group stalls and what to change, from a trace or the running kernel";
    using Text = const std::string&;
    add_source_options(command, options->source);
    command.operand = "[FILE...]";
    command.add("View",
                {top_option(options->view,
                            "Explain the N worst groups. The default is 3, and all in JSON."),
                 {"--stall", "N", "Show the details of stall number N instead of the report.",
                  [=](Text text) {
                      options->stall = parse_positive(text.substr(text.starts_with('#') ? 1 : 0));
                  }},
                 per_thread_option(options->view),
                 histogram_option(options->view, "none"),
                 {"--worst", "", "With several traces, add the full report on the worst one.",
                  [=](Text /*none*/) { options->worst = true; }},
                 {"--against", "OTHER", "Compare with this earlier trace.",
                  [=](Text text) { options->against = parse_file_name(text); }}});
    command.add("View", request_log_options(options->against_logs,
                                            "The request log of the trace of --against.",
                                            "Add this to the times of --against-request-log."));
    command.add(
        "Predicting",
        {{"--predict", "",
          "Also show the details of the predictions, even for a group that needs no change.",
          [=](Text /*none*/) { options->predict = true; }},
         goal_option(
             options->goals,
             "The goal that the recommendation should meet (default 'stalled_share<0.1%').")});
    add_gate_option(command, options->gate);
    add_output_options(command, options->output, formats_with(&Format::report));
    add_probe_options(command, options->source.probes);
    command.examples = {
        {"throttlescope report node.trace", "Report on a whole trace. This needs no root."},
        {"throttlescope report node.trace --from 12:04:05 --to 12:04:15",
         "See what happened at 12:04:10."},
        {"throttlescope report node.trace --predict --format html -o report.html",
         "Make one HTML file for a post-mortem."},
        {"throttlescope report after.trace --against before.trace", "See whether a change helped."},
        {"throttlescope report node.trace --pod checkout --request-log k6.json",
         "See which requests of a load test the limit slowed."},
        {"throttlescope report traces/",
         "Report on all the traces in a folder, by workload and node."},
        {"throttlescope report --cgroup app --fail-if 'stalls.p99>20ms' -- ./load-test",
         "Fail a load test if the stalls are too long."}};
    command.run = [=] { return run_report(*options); };
    return command;
}

} // namespace ts
