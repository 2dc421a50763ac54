#include "output/text/live.hpp"
#include "analysis/summary/aggregator.hpp"
#include "app/event_source.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/json/summary.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

struct Settings {
    SourceOptions trace;
    OutputOptions output;
    Duration interval = 1s;
    LiveStyle style;
    std::vector<Condition> gate;
};

Duration parse_interval(const std::string& text) {
    const Duration interval = parse_seconds(text);
    if (interval < 10ms)
        throw Error(ExitStatus::usage, format("{} is shorter than 10ms", quote(text)),
                    "For single stalls, use throttlescope events.");
    return interval;
}

ExitStatus run(const Settings& settings) {
    check_source(settings.trace, settings.output);
    Output output(settings.output.path);
    const bool json = settings.output.format == Format::json;
    const std::size_t top = settings.style.top.value_or(SIZE_MAX);
    const auto style = [&] {
        LiveStyle current = settings.style;
        current.colour = output.wants_colour();
        current.width = output.width();
        return current;
    };

    bool after_short_line = false;
    Aggregator aggregator(settings.interval, [&](const Summary& interval, bool last) {
        // People get the totals next, but scripts get intervals that add up to them.
        if (json) {
            output.write(summary_json(interval, "interval", top));
        } else if (!last || interval.duration == settings.interval) {
            const std::string text = interval_text(interval, style());
            after_short_line = !text.ends_with("\n\n");
            output.write(text);
        }
    });
    const RunResult result = analyse(settings.trace, aggregator, output);
    const Summary total = aggregator.take_total();
    output.write(json ? summary_json(total, "summary", top)
                      : (after_short_line ? "\n" : "") + total_text(total, style()));
    output.flush();
    return apply_gate(total, settings.gate, result);
}

} // namespace

Command live_command() {
    using Text = const std::string&;
    const auto settings = std::make_shared<Settings>();
    Command command;
    command.name = "live";
    command.summary = "Histograms of each limited cgroup's stalls, every interval and in total";
    add_source_options(command, settings->trace);
    command.add("View", {{"--interval", "TIME", "how often to print (default 1s)",
                          [=](Text text) { settings->interval = parse_interval(text); }},
                         {"--top", "N",
                          "the N worst groups (default 3 an interval, 10 in total, all in JSON)",
                          [=](Text text) { settings->style.top = parse_positive(text); }},
                         histogram_option(settings->style, "stall,dry"),
                         per_thread_option(settings->style),
                         {"--per-cpu", "", "grants and throttles for each run queue",
                          [=](Text /*none*/) { settings->style.per_cpu = true; }}});
    add_gate_option(command, settings->gate);
    add_output_options(command, settings->output);
    add_probe_options(command, settings->trace.probes);
    command.examples = {
        {"throttlescope", "every limited cgroup on the node, until Ctrl-C"},
        {"throttlescope --pid 4242 --hist all --per-cpu", "all about one process's cgroup"},
        {"throttlescope --cgroup kubepods.slice --duration 30s --json -o pods.json",
         "half a minute of the pods, for a script"},
        {"throttlescope --limit 500m -- make -j8", "what half a CPU does to a command"},
        {"throttlescope live node.trace --from 12:04 --duration 20s",
         "part of a trace, second by second"}};
    command.run = [=] { return run(*settings); };
    return command;
}

} // namespace ts
