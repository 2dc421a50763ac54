#include "output/text/report.hpp"
#include "app/batch_report.hpp"
#include "app/event_source.hpp"
#include "app/report_writer.hpp"
#include "base/format.hpp"
#include "cli/goals.hpp"
#include "output/json/summary.hpp"

namespace ts {
namespace {

struct Settings {
    SourceOptions trace;
    OutputOptions output;
    LiveStyle style;
    std::optional<std::size_t> stall;
    std::string against;
    std::vector<Condition> gate;
    bool predict = false;
    std::vector<Condition> goals;
};

// The time range is of FILE alone, unless it is counted from the start or the end.
Summary summarise_other(const Settings& settings) {
    SourceOptions options = settings.trace;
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

// Reads the trace again, just around that stall.
StallDetail look_closer(const Settings& settings, const Summary& total) {
    std::size_t kept = 0;
    for (const GroupSummary& group : total.groups) {
        for (const DatedStall& worst : group.stats.worst_stalls) {
            ++kept;
            if (worst.number != settings.stall)
                continue;
            StallDetailBuilder finder(group.info, worst);
            SourceOptions around = settings.trace;
            around.from = time_spec_at(worst.stall.start - finder.margin());
            around.to = time_spec_at(worst.stall.end + finder.margin());
            around.duration.reset();
            around.quiet = true;
            analyse_file(around.files.front(), around, finder);
            return finder.take();
        }
    }
    throw Error(
        ExitStatus::usage,
        format("--stall: there is no stall {}; the report numbers {}", *settings.stall, kept),
        "It numbers the ten longest of each group. For others, narrow it with --from and --to.");
}

// For each group that the report explains.
Forecasts forecasts_for(const Settings& settings, const TraceDemand& trace_demand,
                        const Summary& total) {
    const std::vector<Condition> usual{Condition("stalled_share<0.1%")};
    Forecasts forecasts;
    for (const GroupSummary* group : groups_to_explain(total, settings.style.top)) {
        const Limit& limit = group->info.limit;
        if (group->stats.usage == Duration())
            continue;
        const Predictor predictor(trace_demand, total, *group);
        Forecast& forecast = forecasts[group->info.id] = predictor.check();
        solve_goals(settings.goals.empty() ? usual : settings.goals, predictor, {}, forecast);
        if (limit.quota && group->stats.stalls.lengths.count() > 0)
            forecast.predictions.push_back(
                predictor.predict({.millicores = std::optional<std::int64_t>()}));
    }
    return forecasts;
}

ExitStatus run_on_many(const Settings& settings) {
    const std::pair<bool, const char*> for_one[] = {
        {settings.stall.has_value(), "--stall"},
        {!settings.against.empty(), "--against"},
        {settings.predict || !settings.goals.empty(), "--predict"},
        {settings.style.per_thread || settings.style.histograms, "--per-thread or --hist"},
        {settings.output.format == Format::html, "a page"}};
    for (const auto& [given, what] : for_one) {
        if (given)
            throw Error(ExitStatus::usage, format("{} is for one trace, not several", what),
                        "Without it, the report of several names the trace to look into.");
    }
    return report_many(settings.trace, settings.output, settings.style.top, settings.gate);
}

ExitStatus run(const Settings& settings) {
    if (names_many_traces(settings.trace))
        return run_on_many(settings);
    check_source(settings.trace, settings.output);
    if (settings.stall && (settings.trace.files.empty() || settings.trace.files[0] == "-" ||
                           !settings.against.empty()))
        throw Error(ExitStatus::usage, "--stall needs one trace, in a file",
                    "To have one of a live run, add --save FILE.");
    if (is_same_file(settings.against, settings.output.path))
        throw Error(ExitStatus::usage, "-o names the trace of --against");
    const bool predict = settings.predict || !settings.goals.empty();
    if (predict && (settings.stall || !settings.against.empty()))
        throw Error(ExitStatus::usage, "--predict does not go with --stall or --against");
    if (settings.stall && settings.output.format == Format::html)
        throw Error(ExitStatus::usage, "--stall is for text and JSON",
                    "On the page, each of the worst stalls is a click away.");
    Reporter reporter(settings.output, settings.style);
    const auto before =
        settings.against.empty() ? std::nullopt : std::optional(summarise_other(settings));
    DemandExtractor extractor;
    const RunResult result = analyse(settings.trace, reporter.aggregator(), reporter.output(),
                                     predict ? &extractor : nullptr);
    const Summary total = reporter.aggregator().take_total();
    if (settings.stall) {
        const StallDetail detail = look_closer(settings, total);
        reporter.output().write(settings.output.format == Format::json
                                    ? stall_detail_json(detail, total.host.sees_waits)
                                    : stall_detail_text(detail, reporter.style()));
        reporter.output().flush();
    } else {
        reporter.write(
            total, predict ? forecasts_for(settings, extractor.trace_demand(), total) : Forecasts(),
            before ? &*before : nullptr);
    }
    return apply_gate(total, settings.gate, result);
}

} // namespace

Command report_command() {
    using Text = const std::string&;
    const auto settings = std::make_shared<Settings>();
    Command command;
    command.name = "report";
    command.summary =
        "Why each group stalls and what to change, from a trace or the running kernel";
    add_source_options(command, settings->trace);
    command.operand = "[FILE...]";
    command.add("View",
                {{"--top", "N", "explain the N worst groups (default 3, and all in JSON)",
                  [=](Text text) { settings->style.top = parse_positive(text); }},
                 {"--stall", "N", "instead, stall number N of the report in close-up",
                  [=](Text text) {
                      settings->stall = parse_positive(text.substr(text.starts_with('#') ? 1 : 0));
                  }},
                 per_thread_option(settings->style),
                 histogram_option(settings->style, "none"),
                 {"--against", "OTHER", "side by side with this trace, which is taken as before",
                  [=](Text text) { settings->against = parse_file_name(text); }}});
    command.add("Predicting",
                {{"--predict", "", "add what another limit, burst or number of threads would do",
                  [=](Text /*none*/) { settings->predict = true; }},
                 goal_option(settings->goals, "what to aim for (default 'stalled_share<0.1%')")});
    add_gate_option(command, settings->gate);
    add_output_options(command, settings->output, Reporter::formats());
    add_probe_options(command, settings->trace.probes);
    command.examples = {
        {"throttlescope report node.trace", "the whole of a trace; needs no root"},
        {"throttlescope report node.trace --from 12:04:05 --to 12:04:15",
         "what happened at 12:04:10"},
        {"throttlescope report node.trace --predict --format html -o report.html",
         "one file, for a post-mortem"},
        {"throttlescope report after.trace --against before.trace", "did the change help?"},
        {"throttlescope report traces/", "all the traces in a folder, by workload and node"},
        {"throttlescope report --cgroup app --fail-if 'stalls.p99>20ms' -- ./load-test",
         "a gate for a load test"}};
    command.run = [=] { return run(*settings); };
    return command;
}

} // namespace ts
