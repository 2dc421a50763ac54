#include "analysis/aggregator.hpp"
#include "cli/source.hpp"
#include "view/comparison_text.hpp"
#include "view/json.hpp"
#include "view/live_text.hpp"

namespace ts {
namespace {

struct Settings {
    TraceOptions trace;
    OutputOptions output;
    std::optional<std::size_t> top;
    std::string against;
    std::vector<Condition> gate;
};

// The time range is of FILE alone, unless it is counted from the start or the end.
Summary summarise_other(const Settings& settings) {
    TraceOptions options = settings.trace;
    if ((options.from && !options.from->is_offset()) || (options.to && !options.to->is_offset()) ||
        options.files.empty()) {
        options.from.reset();
        options.to.reset();
        options.duration.reset();
    }
    Aggregator aggregator;
    analyse_file(settings.against, options, aggregator);
    return aggregator.take_total();
}

std::string results(const Settings& settings, const std::optional<Summary>& before,
                    const Summary& total, const Output& output) {
    const bool json = settings.output.format == Format::json;
    const std::size_t top = settings.top.value_or(json ? SIZE_MAX : 10);
    if (before) {
        const std::vector<Pair> pairs = pair_groups(*before, total);
        return (json ? comparison_json : comparison_text)(*before, total, pairs, top);
    }
    if (json)
        return summary_json(total, "summary", top);
    return total_text(total, {top, {}, false, output.wants_colour(), output.width()});
}

ExitStatus run(const Settings& settings) {
    check_source(settings.trace, settings.output);
    if (is_same_file(settings.against, settings.output.path))
        throw Error(ExitStatus::usage, "-o names the trace of --against");
    Output output(settings.output.path);
    const auto before =
        settings.against.empty() ? std::nullopt : std::optional(summarise_other(settings));
    Aggregator aggregator;
    const ExitStatus status = analyse(settings.trace, aggregator, output);
    const Summary total = aggregator.take_total();
    output.write(results(settings, before, total, output));
    output.flush();
    return apply_gate(total, settings.gate, status);
}

} // namespace

Command report_command() {
    using Text = const std::string&;
    const auto settings = std::make_shared<Settings>();
    Command command;
    command.name = "report";
    command.summary = "The totals for each group, of a trace or of the running kernel";
    add_source_options(command, settings->trace);
    command.add("View",
                {{"--top", "N", "the N worst groups (default 10, and all in JSON)",
                  [=](Text text) { settings->top = parse_positive(text); }},
                 {"--against", "OTHER", "side by side with this trace, which is taken as before",
                  [=](Text text) { settings->against = parse_file_name(text); }}});
    add_gate_option(command, settings->gate);
    add_output_options(command, settings->output);
    add_probe_options(command, settings->trace.probes);
    command.examples = {
        {"throttlescope report node.trace", "the whole of a trace; needs no root"},
        {"throttlescope report node.trace --from 12:04:05 --to 12:04:15",
         "what happened at 12:04:10"},
        {"throttlescope report after.trace --against before.trace", "did the change help?"},
        {"throttlescope report --cgroup app --fail-if 'stalls.p99>20ms' -- ./load-test",
         "a gate for a load test"}};
    command.run = [=] { return run(*settings); };
    return command;
}

} // namespace ts
