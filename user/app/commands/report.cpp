#include "app/commands/report.hpp"

#include "analysis/detect/listener_fan_out.hpp"
#include "analysis/summary/aggregator.hpp"
#include "app/batch_report.hpp"
#include "app/event_source.hpp"
#include "app/gate_check.hpp"
#include "app/report_writer.hpp"
#include "base/format.hpp"

#include <sys/stat.h>

namespace ts {
namespace {

// The time range applies to this trace only if it is an offset from the start or the end.
Summary summarise_earlier_trace(const ReportOptions& options) {
    SourceOptions source = options.source;
    source.logs = options.against_logs;
    if ((source.from && !source.from->is_offset()) || (source.to && !source.to->is_offset()) ||
        source.files.empty()) {
        source.from.reset();
        source.to.reset();
        source.duration.reset();
    }
    Aggregator aggregator;
    analyse_file(options.against, source, aggregator);
    return aggregator.take_total();
}

// Reads the trace again, but only around the chosen stall.
StallDetail read_stall_detail(const ReportOptions& options, const Summary& total) {
    std::size_t numbered = 0;
    for (const GroupSummary& group : total.groups) {
        for (const DatedStall& worst : group.stats.worst_stalls) {
            ++numbered;
            if (worst.number != options.stall)
                continue;
            StallDetailBuilder builder(group.info, worst);
            SourceOptions around = options.source;
            around.from = time_spec_at(worst.stall.start - builder.margin());
            around.to = time_spec_at(worst.stall.end + builder.margin());
            around.duration.reset();
            around.quiet = true;
            analyse_file(around.files.front(), around, builder);
            return builder.take();
        }
    }
    throw Error(ExitStatus::usage,
                format("--stall: there is no stall {}; the report has {} numbered stalls",
                       *options.stall, numbered),
                "The ten longest stalls of each group are numbered. To see others, narrow the "
                "report with --from and --to.");
}

// Refuses an option whose result the chosen format cannot write.
template <typename Function>
void require_support(const ReportOptions& options, Function Format::*function, const char* what,
                     const char* advice = "Use") {
    std::vector<std::string> names;
    for (const Format* one : formats_with(function))
        names.emplace_back(one->name);
    refuse_if(options.output.format->*function == nullptr,
              format("{} cannot be written as {}", what, options.output.format->name),
              format("{} one of these formats: {}.", advice, join(names, ", ")));
}

bool predicts(const ReportOptions& options) {
    return options.predict || !options.goals.empty();
}

// Analyses one trace or the kernel, and writes its report.
std::pair<Summary, RunResult> write_report(const ReportOptions& options, ReportWriter& writer,
                                           const MultiTrace* all_traces = nullptr) {
    Output& output = writer.output();
    const auto before =
        options.against.empty() ? std::nullopt : std::optional(summarise_earlier_trace(options));

    Aggregator aggregator;
    if (options.output.format->needs_timeline)
        aggregator.keep_sample_times();
    ListenerFanOut listeners{&aggregator, writer.listener()};
    DemandExtractor extractor;
    const bool recommends = !options.stall && writer.has_recommendations(before.has_value());
    const RunResult result =
        analyse(options.source, listeners.simplest(), output, recommends ? &extractor : nullptr);
    Summary total = aggregator.take_total();
    ReportSource source{options.source.files.empty() ? "" : options.source.files.front(),
                        options.against, result.unmatched};
    // With several traces, a selector need not match in each of them.
    if (all_traces != nullptr && !total.groups.empty())
        source.unmatched.clear();
    if (options.stall)
        output.write_and_flush(options.output.format->stall_detail(
            read_stall_detail(options, total), total.host, output.adapt(options.view)));
    else
        writer.write(total,
                     recommends ? writer.assess(extractor, total, options.goals, predicts(options))
                                : Assessments(),
                     source, before ? &*before : nullptr, all_traces);
    return {std::move(total), result};
}

bool is_pipe(const std::string& path) {
    struct stat status {};
    return path == "-" || (stat(path.c_str(), &status) == 0 && S_ISFIFO(status.st_mode));
}

void check_many(const ReportOptions& options) {
    const auto refuse = [](bool given, const char* what, const char* hint) {
        refuse_if(given, format("{} is for one trace, not several", what), hint);
    };
    constexpr const char* leave_out =
        "Leave it out, and the report will name the trace to look at.";
    refuse(options.stall.has_value(), "--stall", leave_out);
    refuse(!options.against.empty(), "--against", leave_out);
    if (options.worst) {
        refuse_if(std::ranges::any_of(options.source.files, is_pipe),
                  "--worst reads a trace twice, so it cannot read from a pipe");
        return;
    }
    constexpr const char* add_worst = "Add --worst to use it on the worst trace.";
    refuse(predicts(options), "--predict", add_worst);
    refuse(options.view.per_thread || options.view.histograms, "--per-thread or --hist", add_worst);
    require_support(options, &Format::multi_trace, "a report on several traces",
                    "Add --worst, report on one trace, or use");
}

ExitStatus run_on_many(const ReportOptions& options) {
    check_many(options);
    SourceOptions source = find_and_check_traces(options.source, options.output);
    ReportWriter writer(options.output, options.view);
    const auto write = [&](const MultiTrace& traces, const SourceOptions& with_logs) {
        if (!options.worst) {
            Output& output = writer.output();
            output.write_and_flush(
                options.output.format->multi_trace(traces, output.adapt(options.view)));
            return;
        }
        ReportOptions one = options;
        one.source = with_logs;
        one.source.files = {traces.worst_trace().file};
        one.source.quiet = true;
        write_report(one, writer, &traces);
    };
    return report_many(std::move(source), options.gate, write);
}

} // namespace

void check_report(const ReportOptions& options) {
    const std::vector<std::string>& files = options.source.files;
    check_source(options.source, options.output);
    check_gate_has_requests(options.gate, options.source);
    refuse_if(options.stall && (files.empty() || files[0] == "-" || !options.against.empty()),
              "--stall needs one trace, in a file",
              "To keep a trace of a live run, add --save FILE.");
    refuse_if(is_same_file(options.against, options.output.path),
              "-o names the trace of --against, and the results would overwrite it");
    refuse_shared_standard_input(
        {files, options.source.logs.files, {options.against}, options.against_logs.files});
    refuse_if(predicts(options) && (options.stall || !options.against.empty()),
              "--predict cannot be used with --stall or --against");
    if (options.stall)
        require_support(options, &Format::stall_detail, "--stall");
    if (!options.against.empty())
        require_support(options, &Format::comparison, "--against");
}

ExitStatus run_report(ReportOptions options) {
    options.source.has_gate = !options.gate.empty();
    refuse_if(options.against.empty() && !options.against_logs.files.empty(),
              "--against-request-log needs --against");
    check_logs(options.against_logs, options.output);
    if (names_many_traces(options.source))
        return run_on_many(options);
    check_report(options);
    ReportWriter writer(options.output, options.view);
    if (options.stall)
        options.source.logs = with_contents(options.source.logs);
    const auto [total, result] = write_report(options, writer);
    return apply_gate(total, options.gate, result);
}

} // namespace ts
