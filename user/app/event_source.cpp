#include "app/event_source.hpp"

#include "analysis/detect/analyzer.hpp"
#include "analysis/filter/event_filter.hpp"
#include "app/live_session.hpp"
#include "app/selector_resolution.hpp"
#include "app/selector_suggestions.hpp"
#include "app/trace_recorder.hpp"
#include "base/clock.hpp"
#include "base/event_fan_out.hpp"
#include "base/format.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "base/wall_time.hpp"
#include "trace/replay.hpp"

#include <cmath>

namespace ts {
namespace {

using namespace std::chrono_literals;

void refuse_if(bool wrong, const std::string& message, const std::string& hint = {}) {
    if (wrong)
        throw Error(ExitStatus::usage, message, hint);
}

Selection selection_in_trace(const SourceOptions& options) {
    return selection_for(options.select, {{}, "/sys/fs/cgroup"});
}

// Says once which trace this is, and in which zone its times are shown.
class TraceBanner : public EventSink {
public:
    TraceBanner(std::string name, EventSink& sink) : name_(std::move(name)), sink_(sink) {}

    void accept(const Event& event) override {
        if (const auto* snapshot = std::get_if<event::Snapshot>(&event.what); snapshot && !told_) {
            const Host& host = snapshot->contents->host;
            told_ = true;
            inform(format("Reading {}, from {} (Linux {}). Times are in {}.", name_,
                          printable(host.name), printable(host.kernel),
                          format_zone(to_wall_time(event.time, snapshot->contents->unix_offset))));
        }
        sink_.accept(event);
    }

private:
    std::string name_;
    EventSink& sink_;
    bool told_ = false;
};

std::string progress_bar(double share) {
    constexpr long cells = 30;
    std::string bar;
    for (long cell = 0; cell < cells; ++cell)
        bar += cell < std::lround(share * cells) ? "█" : "·";
    return format("{} {:3.0f}%", bar, 100 * share);
}

} // namespace

void check_file_options(const SourceOptions& options) {
    const ProbeOptions& probes = options.probes;
    const std::pair<bool, const char*> for_the_kernel[] = {
        {!options.program.empty(), "a command to run"},
        {options.millicores || options.period || options.burst, "--limit, --period or --burst"},
        {!options.select.pids.empty(), "--pid"},
        {!options.host_root.empty(), "--host-root"},
        {!options.save.empty() || options.force || probes.switches,
         "--save, --force or --switches"},
        {probes.attach || probes.ring_bytes != 0 || !probes.avoid.empty(),
         "an option of the probes"}};
    for (const auto& [given, what] : for_the_kernel)
        refuse_if(given,
                  format("{} is for tracing the kernel, and does not go with the trace {}", what,
                         quote(options.files.front())),
                  "To select in a trace, use --pod, --container, --unit or --cgroup. To run a "
                  "program, put it after --.");
    refuse_if(options.to && options.duration, "--to and --duration both say where to end");
}

void check_source(const SourceOptions& options, const OutputOptions& output) {
    if (options.files.size() > 1)
        throw Error(ExitStatus::usage,
                    format("one trace at a time: {} is a second", quote(options.files.back())),
                    "Only report takes several. To run a program, put it after --.");
    if (!options.files.empty())
        check_file_options(options);
    else
        refuse_if(options.from || options.to, "--from and --to are for reading a trace",
                  "Name its file. To end live tracing, use --duration.");
    check_destinations(options, output);
}

void check_destinations(const SourceOptions& options, const OutputOptions& output) {
    refuse_if(options.force && options.save.empty(), "--force is for --save");
    refuse_if(options.save == "-" && (output.path.empty() || output.path == "-"),
              "the trace and the results cannot both go to standard output", "Add -o FILE.");
    refuse_if(!options.save.empty() && options.save != "-" && options.save == output.path,
              "the trace and the results cannot both go to " + quote(output.path));
    refuse_if(trace::is_trace_file(output.path) ||
                  std::ranges::any_of(
                      options.files,
                      [&](const std::string& file) { return is_same_file(file, output.path); }),
              format("-o: {} is a trace, which the results would replace", quote(output.path)),
              "To read it, name it without -o.");
}

RunResult analyse_file(const std::string& path, const SourceOptions& options, Listener& listener,
                       const std::function<void()>& on_chunk, EventSink* tap) {
    trace::Input input = trace::Input::open(path);
    Analyzer analyzer(listener);
    EventFilter filter(selection_in_trace(options), analyzer);
    EventFanOut tapped({&filter, tap});
    TraceBanner banner(input.name(), tap != nullptr ? static_cast<EventSink&>(tapped) : filter);

    Time next_status = now() + 300ms;
    trace::ReplayHooks hooks{warn, [&](std::optional<double> share) {
                                 if (on_chunk)
                                     on_chunk();
                                 if (share && now() >= next_status) {
                                     show_status(progress_bar(*share));
                                     next_status = now() + 100ms;
                                 }
                             }};
    if (!input.share_read())
        survive_one_interrupt();
    else if (path != "-")
        hooks.open_again = [&] { return trace::Input::open(path); };
    const trace::TimeRange range{options.from, options.to, options.duration};
    if (options.quiet) {
        trace::replay(std::move(input), range, filter, {[](const std::string& /*told*/) {}});
        return {};
    }
    trace::replay(std::move(input), range, banner, hooks);
    clear_status();
    for (const Selector& selector : filter.unmatched())
        warn(unmatched_text(selector, filter.seen()));
    return {ExitStatus::done, !filter.unmatched().empty()};
}

UnmatchedSelectors read_among_many(const std::string& path, const SourceOptions& options,
                                   Listener& listener) {
    trace::Input input = trace::Input::open(path);
    Analyzer analyzer(listener);
    EventFilter filter(selection_in_trace(options), analyzer);
    trace::ReplayHooks hooks{warn};
    if (input.share_read() && path != "-")
        hooks.open_again = [&] { return trace::Input::open(path); };
    trace::replay(std::move(input), {options.from, options.to, options.duration}, filter, hooks);
    return {filter.unmatched(), filter.seen()};
}

RunResult analyse(const SourceOptions& options, Listener& listener, Output& output,
                  EventSink* tap) {
    if (!options.files.empty())
        return analyse_file(
            options.files.front(), options, listener, [&] { output.flush_if_written(); }, tap);
    Consumer consumer{{}, output.is_standard(), [&] {
                          output.flush();
                          return true;
                      }};
    if (tap != nullptr)
        consumer.sinks.push_back(tap);
    return analyse_kernel(options, listener, consumer);
}

RunResult analyse_kernel(const SourceOptions& options, Listener& listener, Consumer consumer) {
    Analyzer analyzer(listener);
    consumer.sinks.push_back(&analyzer);
    if (options.save.empty())
        return trace_kernel(options, consumer);

    TraceRecorder recorder(options.save, options.force);
    consumer.sinks.push_back(&recorder);
    consumer.uses_standard_output |= recorder.is_standard();
    const RunResult result = trace_kernel(options, consumer);
    recorder.finish();
    return result;
}

ExitStatus apply_gate(const Summary& summary, const std::vector<Condition>& conditions,
                      const RunResult& result) {
    return close_gate(gate_failures(summary, conditions), conditions, result);
}

ExitStatus close_gate(std::vector<std::string> failures, const std::vector<Condition>& conditions,
                      const RunResult& result) {
    const ExitStatus status = result.status;
    if (result.selector_unmatched && !conditions.empty())
        failures.emplace_back("a selector matched nothing");
    for (const std::string& failure : failures)
        warn("check failed: " + failure);
    return status == ExitStatus::done && !failures.empty() ? ExitStatus::check_failed : status;
}

} // namespace ts
