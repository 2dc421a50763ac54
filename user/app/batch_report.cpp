#include "app/batch_report.hpp"

#include "analysis/summary/aggregator.hpp"
#include "app/event_source.hpp"
#include "app/gate_check.hpp"
#include "app/selector_suggestions.hpp"
#include "app/trace_analysis.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "trace/replay.hpp"
#include "trace/scanner.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <set>

namespace ts {
namespace {

class TraceFinder {
public:
    // A file in a folder is taken if its name ends with .trace, or if its content is a trace.
    void add(const std::string& path, bool was_named = true) {
        struct stat status {};
        if (path != "-" && stat(path.c_str(), &status) == 0 &&
            !seen_.emplace(status.st_dev, status.st_ino).second)
            return;
        if (S_ISDIR(status.st_mode)) {
            std::vector<std::string> names = names_in(path);
            if (names.empty() && access(path.c_str(), R_OK) != 0)
                files.push_back(path);
            std::ranges::sort(names);
            for (const std::string& name : names)
                add(format("{}{}{}", path, path.ends_with('/') ? "" : "/", name), false);
        } else if (was_named || path.ends_with(".trace")) {
            files.push_back(path);
        } else if (!path.ends_with(".part") && trace::may_hold_trace(path)) {
            if (trace::is_trace_file(path) || path.find(".trace.", path.rfind('/')) != path.npos)
                files.push_back(path);
            else
                warn(format("skipped: {} is compressed or is an archive, and may hold a trace",
                            quote(path)));
        }
    }

    std::vector<std::string> files;

private:
    std::set<std::pair<dev_t, ino_t>> seen_;
};

std::vector<std::string> find_traces(const std::vector<std::string>& paths) {
    TraceFinder finder;
    for (const std::string& path : paths)
        finder.add(path);
    if (finder.files.empty())
        throw Error(ExitStatus::failed, "there is no trace in " + quote(paths.front()));
    return std::move(finder.files);
}

// A BatchResult is the combined result of all the traces.
struct BatchResult {
    MultiTrace traces;
    std::optional<UnmatchedSelectors> unmatched; // No trace matched these.
    std::vector<std::string> failed_checks;
    std::vector<Error> unread;
    std::vector<trace::OutOfRange> out_of_range;
    request_logs::JoinResult joined;

    void read(const std::string& file, const SourceOptions& options,
              const std::vector<Condition>& gate, const TraceVisitor& visit) {
        Aggregator aggregator;
        DemandExtractor extractor;
        UnmatchedSelectors here =
            analyse_file_in_batch(file, options, aggregator, joined, visit ? &extractor : nullptr);
        if (unmatched) {
            std::erase_if(unmatched->selectors, [&](const Selector& selector) {
                return std::ranges::count(here.selectors, selector) == 0;
            });
        } else {
            unmatched = std::move(here);
        }
        Summary summary = aggregator.take_total();
        // A workload need not run on every node.
        if (!summary.groups.empty() || !summary.complete()) {
            for (const std::string& failure : gate_failures(summary, gate))
                failed_checks.push_back(format("{} ({})", failure, quote(file)));
        }
        if (visit)
            visit(summary, extractor);
        traces.add(file, std::move(summary));
    }
};

BatchResult read_all_traces(const SourceOptions& options, const std::vector<Condition>& gate,
                            const TraceVisitor& visit) {
    BatchResult batch;
    for (std::size_t done = 0; const std::string& file : options.files) {
        show_status(format("Reading {} of {}", ++done, options.files.size()));
        try {
            batch.read(file, options, gate, visit);
        } catch (const trace::OutOfRange& error) {
            batch.out_of_range.push_back(error);
        } catch (const request_logs::AmbiguousGroup&) {
            throw;
        } catch (const Error& error) {
            batch.unread.push_back(error);
        }
    }
    clear_status();
    return batch;
}

void report_problems(const BatchResult& batch) {
    const std::vector<TraceSummary>& traces = batch.traces.traces();
    for (const Error& error : batch.unread) {
        warn(format("skipped: {}", error.what()));
        if (error.status() == ExitStatus::failed && !error.hint().empty() && !traces.empty())
            inform(error.hint());
    }
    if (traces.empty() && batch.out_of_range.empty())
        throw Error(ExitStatus::failed, "no trace could be read", batch.unread.front().hint());
    if (traces.empty())
        throw Error(ExitStatus::usage,
                    format("no trace overlaps that time range. For the first trace, {}",
                           batch.out_of_range.front().what()),
                    batch.out_of_range.front().hint());
    if (!batch.out_of_range.empty())
        inform(format("Skipped {} outside that time range.",
                      format_count(batch.out_of_range.size(), "trace")));
    if (const auto both = batch.traces.overlap())
        warn(format("{} and {} overlap, so some of a group's time is counted twice",
                    quote(traces[both->first].file), quote(traces[both->second].file)));
}

} // namespace

bool names_many_traces(const SourceOptions& options) {
    return options.files.size() > 1 || std::ranges::any_of(options.files, is_folder);
}

SourceOptions find_and_check_traces(SourceOptions options, const OutputOptions& output) {
    options.files = find_traces(options.files);
    check_file_options(options);
    check_destinations(options, output);
    return options;
}

ExitStatus report_many(SourceOptions options, const std::vector<Condition>& gate,
                       const BatchWriter& write, const TraceVisitor& visit) {
    options.logs = with_contents(options.logs);
    BatchResult batch = read_all_traces(options, gate, visit);
    report_problems(batch);
    const UnmatchedSelectors unmatched = batch.unmatched.value_or(UnmatchedSelectors());
    const RunResult result{batch.unread.empty() ? ExitStatus::done : ExitStatus::failed,
                           unmatched_texts(unmatched.selectors, unmatched.seen)};
    for (const std::string& sentence : result.unmatched)
        warn(sentence);
    explain_join(options.logs, batch.joined);

    write(batch.traces, options);
    if (!gate.empty() && batch.traces.rows().empty())
        batch.failed_checks.emplace_back(no_group_to_check);
    return finish_gate(batch.failed_checks, gate, result);
}

} // namespace ts
