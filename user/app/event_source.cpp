#include "app/event_source.hpp"

#include "analysis/detect/analyzer.hpp"
#include "analysis/filter/event_filter.hpp"
#include "app/caveat_notices.hpp"
#include "app/live_session.hpp"
#include "app/selector_resolution.hpp"
#include "app/selector_suggestions.hpp"
#include "app/trace_analysis.hpp"
#include "app/trace_recorder.hpp"
#include "base/clock.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "base/wall_time.hpp"
#include "event_fan_out.hpp"
#include "predict/demand/extractor.hpp"
#include "trace/replay.hpp"

#include <cmath>

namespace ts {
namespace {

using namespace std::chrono_literals;

// A TraceBanner prints once which trace is being read, and in which time zone its times are shown.
// It also prints the caveats.
class TraceBanner : public EventSink {
public:
    TraceBanner(std::string name, EventSink& sink) : name_(std::move(name)), sink_(sink) {}

    void accept(const Event& event) override {
        const auto* snapshot = std::get_if<event::Snapshot>(&event.what);
        if (snapshot != nullptr && !printed_) {
            const Host& host = snapshot->contents->host;
            printed_ = true;
            inform(format("Reading {}, recorded on {} (Linux {}). Times are in {}.", name_,
                          printable(host.name), printable(host.kernel),
                          format_zone(to_wall_time(event.time, snapshot->contents->unix_offset))));
        }
        if (snapshot != nullptr)
            warn_of_caveats(snapshot->contents->host.caveats);
        sink_.accept(event);
    }

private:
    std::string name_;
    EventSink& sink_;
    bool printed_ = false;
};

std::string progress_bar(double share) {
    constexpr long cells = 30;
    std::string bar;
    for (long cell = 0; cell < cells; ++cell)
        bar += cell < std::lround(share * cells) ? "█" : "·";
    return format("{} {:3.0f}%", bar, 100 * share);
}

} // namespace

RunResult analyse_file(const std::string& path, const SourceOptions& options, Listener& listener,
                       const std::function<void()>& on_chunk, DemandExtractor* extractor) {
    Input input = trace::open_trace(path);
    TraceAnalysis analysis(options, listener, extractor);
    EventFilter filter(selection_in_trace(options.select), analysis.sink());
    // The analysis comes first, because it sends the requests of a log that ended before each
    // event.
    EventFanOut both({&filter, extractor});
    EventSink& sink = extractor != nullptr ? static_cast<EventSink&>(both) : filter;
    TraceBanner banner(input.name(), sink);

    Time next_status = now() + 300ms;
    trace::ReplayHooks hooks{warn, [&](std::optional<double> share) {
                                 if (on_chunk)
                                     on_chunk();
                                 if (share && now() >= next_status) {
                                     show_status(progress_bar(*share));
                                     next_status = now() + 100ms;
                                 }
                             }};
    hooks.reads_to_end = options.has_gate;
    if (!input.fraction_read())
        ignore_first_interrupt();
    else if (path != "-")
        hooks.open_again = [&] { return trace::open_trace(path); };
    const trace::TimeRange range{options.from, options.to, options.duration};
    if (options.quiet) {
        trace::replay(std::move(input), range, sink, {[](const std::string& /*warning*/) {}});
        return {ExitStatus::done, unmatched_texts(filter.unmatched(), filter.seen())};
    }
    trace::replay(std::move(input), range, banner, hooks);
    clear_status();
    RunResult result{ExitStatus::done, unmatched_texts(filter.unmatched(), filter.seen())};
    for (const std::string& sentence : result.unmatched)
        warn(sentence);
    analysis.explain_join();
    return result;
}

UnmatchedSelectors analyse_file_in_batch(const std::string& path, const SourceOptions& options,
                                         Listener& listener, request_logs::JoinResult& joined,
                                         DemandExtractor* extractor) {
    Input input = trace::open_trace(path);
    TraceAnalysis analysis(options, listener, extractor);
    EventFilter filter(selection_in_trace(options.select), analysis.sink());
    EventFanOut both({&filter, extractor});
    EventSink& sink = extractor != nullptr ? static_cast<EventSink&>(both) : filter;
    trace::ReplayHooks hooks{warn};
    hooks.reads_to_end = options.has_gate;
    if (input.fraction_read() && path != "-")
        hooks.open_again = [&] { return trace::open_trace(path); };
    trace::replay(std::move(input), {options.from, options.to, options.duration}, sink, hooks);
    joined.merge(analysis.join_result());
    return {filter.unmatched(), filter.seen()};
}

RunResult analyse(const SourceOptions& options, Listener& listener, Output& output,
                  DemandExtractor* extractor) {
    if (!options.files.empty()) {
        const auto on_chunk = [&] {
            output.flush_if_written();
            if (output.is_closed() && !options.has_gate)
                throw OutputClosed();
        };
        return analyse_file(options.files.front(), options, listener, on_chunk, extractor);
    }
    // A trace with no set end stops with its reader, as it does on Ctrl-C.
    const bool outlives_reader = (options.has_gate || !options.save.empty()) &&
                                 (options.duration || !options.program.empty());
    Consumer consumer{{}, output.is_standard(), [&] {
                          output.flush();
                          return outlives_reader || !output.is_closed();
                      }};
    if (extractor != nullptr)
        consumer.sinks.push_back(extractor);
    return analyse_kernel(options, listener, consumer);
}

RunResult analyse_kernel(const SourceOptions& options, Listener& listener, Consumer consumer) try {
    Analyzer analyzer(listener);
    consumer.sinks.push_back(&analyzer);
    if (options.save.empty())
        return trace_kernel(options, consumer);

    TraceRecorder recorder(options.save, options.force);
    consumer.sinks.push_back(&recorder);
    consumer.uses_standard_output |= recorder.is_standard();
    RunResult result = trace_kernel(options, consumer);
    recorder.finish();
    return result;
} catch (const OutputClosed&) {
    if (!options.has_gate)
        throw;
    throw Error(ExitStatus::failed,
                "the program that read the trace of --save has exited, so tracing ended before "
                "--fail-if could be checked");
}

} // namespace ts
