#include "app/batch_report.hpp"

#include "analysis/summary/aggregator.hpp"
#include "app/event_source.hpp"
#include "app/selector_suggestions.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/text/multi_trace.hpp"
#include "trace/replay.hpp"
#include "trace/scanner.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <set>

namespace ts {
namespace {

constexpr std::size_t rows_shown = 40;

class TraceFinder {
public:
    // In a folder, a file counts if it is named as a trace or is one.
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
        } else if (was_named || path.ends_with(".trace") ||
                   (!path.ends_with(".part") && trace::is_trace_file(path))) {
            files.push_back(path);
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

// What all the traces come to.
struct BatchResult {
    MultiTrace traces;
    std::optional<UnmatchedSelectors> unmatched; // by any of them
    std::vector<std::string> failed_checks;
    std::vector<Error> unread;
    std::vector<trace::OutOfRange> out_of_range;

    void read(const std::string& file, const SourceOptions& options,
              const std::vector<Condition>& gate) {
        Aggregator aggregator;
        UnmatchedSelectors here = read_among_many(file, options, aggregator);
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
        traces.add(file, std::move(summary));
    }
};

BatchResult survey_of(const SourceOptions& options, const std::vector<Condition>& gate) {
    BatchResult survey;
    for (std::size_t done = 0; const std::string& file : options.files) {
        show_status(format("Reading {} of {}", ++done, options.files.size()));
        try {
            survey.read(file, options, gate);
        } catch (const trace::OutOfRange& error) {
            survey.out_of_range.push_back(error);
        } catch (const Error& error) {
            survey.unread.push_back(error);
        }
    }
    clear_status();
    return survey;
}

void comment_on(const BatchResult& survey) {
    const std::vector<TraceSummary>& traces = survey.traces.traces();
    for (const Error& error : survey.unread)
        warn(format("passed over: {}", error.what()));
    if (traces.empty() && survey.out_of_range.empty())
        throw Error(ExitStatus::failed, "no trace could be read", survey.unread.front().hint());
    if (traces.empty())
        throw Error(ExitStatus::usage,
                    format("no trace has a part in that range. For the first, {}",
                           survey.out_of_range.front().what()),
                    survey.out_of_range.front().hint());
    if (!survey.out_of_range.empty())
        inform(format("Left out {} with no part in that range.",
                      format_count(survey.out_of_range.size(), "trace")));
    if (const auto both = survey.traces.overlap())
        warn(format("{} and {} overlap, so some of a group's time counts twice",
                    quote(traces[both->first].file), quote(traces[both->second].file)));
}

} // namespace

bool names_many_traces(const SourceOptions& options) {
    return options.files.size() > 1 || std::ranges::any_of(options.files, is_folder);
}

ExitStatus report_many(SourceOptions options, const OutputOptions& output_options,
                       std::optional<std::size_t> top, const std::vector<Condition>& gate) {
    options.files = find_traces(options.files);
    check_file_options(options);
    check_destinations(options, output_options);
    Output output(output_options.path);
    BatchResult survey = survey_of(options, gate);
    comment_on(survey);
    const UnmatchedSelectors unmatched = survey.unmatched.value_or(UnmatchedSelectors());
    for (const Selector& selector : unmatched.selectors)
        warn(unmatched_text(selector, unmatched.seen));

    output.write(output_options.format == Format::json
                     ? multi_trace_json(survey.traces, top.value_or(SIZE_MAX))
                     : multi_trace_text(survey.traces, top.value_or(rows_shown)));
    output.flush();
    if (!gate.empty() && survey.traces.rows().empty())
        survey.failed_checks.emplace_back("there was no group to check");
    return close_gate(survey.failed_checks, gate,
                      {survey.unread.empty() ? ExitStatus::done : ExitStatus::failed,
                       !unmatched.selectors.empty()});
}

} // namespace ts
