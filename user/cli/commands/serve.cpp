#include "analysis/detect/analyzer.hpp"
#include "app/live_session.hpp"
#include "base/format.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "serve/flight/recorder.hpp"
#include "serve/http/address.hpp"
#include "serve/http/routes.hpp"

#include <malloc.h>
#include <sys/prctl.h>

namespace ts {
namespace {

using namespace std::chrono_literals;

struct Settings {
    SourceOptions trace;
    Address address;
    MetricsCollector::Options meter;
    FlightOptions flight;
    std::string flight_option; // one that was given, and needs --flight-dir
};

// Also shows each stall and stop to the flight recorder.
class Watch : public MetricsCollector {
public:
    Watch(Options rules, Publish publish, std::optional<FlightRecorder>& recorder)
        : MetricsCollector(rules, std::move(publish)), recorder_(recorder) {}

    void on_stall(const GroupInfo& group, const Stall& stall) override {
        MetricsCollector::on_stall(group, stall);
        show(group, Trigger::On::stall, stall);
    }
    void on_freeze(const GroupInfo& group, const Freeze& freeze) override {
        MetricsCollector::on_freeze(group, freeze);
        show(group, Trigger::On::freeze, freeze);
    }
    void on_open_stall(const GroupInfo& group, const Stall& stall,
                       const std::optional<Freeze>& freeze) override {
        MetricsCollector::on_open_stall(group, stall, freeze);
        show(group, Trigger::On::stall, stall);
        if (freeze)
            show(group, Trigger::On::freeze, *freeze);
    }

private:
    void show(const GroupInfo& group, Trigger::On kind, const auto& span) {
        if (recorder_)
            recorder_->consider(group, kind, span.start, span.end);
    }

    std::optional<FlightRecorder>& recorder_;
};

void announce(const Address& address, const FlightOptions& flight) {
    inform(format("Serving http://{}/metrics", format_address(address)));
    if (!flight.folder.empty())
        inform(format("Keeping the last {}, to write to {} on {}.", format_duration(flight.keep),
                      quote(flight.folder),
                      flight.triggers.empty() ? "SIGUSR1 alone, since there is no --trigger"
                                              : "a trigger or SIGUSR1"));
}

ExitStatus run(const Settings& settings) {
    if (settings.flight.folder.empty() && !settings.flight_option.empty())
        throw Error(ExitStatus::usage, settings.flight_option + " needs --flight-dir DIR");
    catch_user_signal();
    // One heap for all threads, which can then be given back as a whole.
    mallopt(M_ARENA_MAX, 1);
    // Or the kernel fills in again what was given back, to make huge pages of it.
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    Address address = settings.address;
    Routes routes(std::string{version()});
    const HttpServer server(listen_on(address),
                            [&](std::string_view path) { return routes.route(path); });

    std::optional<FlightRecorder> recorder;
    Controls controls;
    Time trimmed;
    const auto publish = [&](MetricsSnapshot readings) {
        const Time time = readings.time;
        routes.publish(std::move(readings), controls.probe_time(),
                       recorder ? std::optional(recorder->stats()) : std::nullopt);
        if (trimmed == Time())
            announce(address, settings.flight);
        if (time - trimmed >= 10s || trimmed == Time()) {
            malloc_trim(0);
            trimmed = time;
        }
    };
    Watch watch(settings.meter, publish, recorder);
    Analyzer analyzer(watch);
    Consumer consumer{.sinks = {&analyzer}, .on_poll = {}, .controls = &controls};
    if (!settings.flight.folder.empty())
        consumer.sinks.insert(consumer.sinks.begin(), &recorder.emplace(settings.flight, warn));
    consumer.on_poll = [&] {
        const bool asked = take_user_signal();
        if (!recorder) {
            if (asked)
                warn("SIGUSR1 writes a trace only with --flight-dir");
            return true;
        }
        if (asked)
            recorder->write_all_groups();
        if (recorder->wants_snapshot())
            controls.ask_for_snapshot();
        recorder->poll();
        return true;
    };
    trace_kernel(settings.trace, consumer);
    if (recorder && !recorder->finish(10s))
        throw Error(ExitStatus::failed, format("gave up waiting for {} to take the last traces",
                                               quote(settings.flight.folder)));
    return ExitStatus::done;
}

std::vector<Option> flight_options(Settings& settings) {
    using Text = const std::string&;
    FlightOptions& rules = settings.flight;
    std::vector<Option> options{
        {"--trigger", "TEST", "write a group's trace on 'stall>50ms' or 'stop>50ms'; repeats",
         [&](Text text) { rules.triggers.push_back(parse_trigger(text)); }},
        {"--keep", "TIME", "how far back a trace reaches (default 60s)",
         [&](Text text) { rules.keep = parse_seconds(text); }},
        {"--after", "TIME", "how long it goes on (default 5s)",
         [&](Text text) { rules.after = parse_seconds(text); }},
        {"--cool-down", "TIME", "between two traces of one workload (default 5m)",
         [&](Text text) { rules.cool_down = parse_seconds(text); }},
        {"--max-disk", "SIZE", "for all its traces (default 1G); who has most gives way first",
         [&](Text text) { rules.max_disk = parse_size(text, 16U << 10U); }},
        {"--max-memory", "SIZE", "for the events kept (default 16M); past it they reach less far",
         [&](Text text) { rules.max_memory = parse_size(text, 64U << 10U); }}};
    for (Option& option : options) {
        option.set = [&settings, name = option.names, set = option.set](Text text) {
            set(text);
            settings.flight_option = name;
        };
    }
    options.insert(
        options.begin(),
        {"--flight-dir", "DIR", "write traces here, on a trigger or on SIGUSR1", [&](Text text) {
             if (text.empty())
                 throw Error(ExitStatus::usage, "the folder's name is empty");
             rules.folder = text;
         }});
    return options;
}

} // namespace

Command serve_command() {
    using Text = const std::string&;
    const auto settings = std::make_shared<Settings>();
    Command command;
    command.name = "serve";
    command.summary = "Metrics for Prometheus, and a flight recorder";
    command.add(
        "Metrics",
        {{"--listen", "ADDRESS", "default 127.0.0.1:9779; :9779 is every address",
          [=](Text text) { settings->address = parse_address(text); }},
         {"--expire", "TIME", "drop a group's series this long after it has gone (default 5m)",
          [=](Text text) { settings->meter.expiry = parse_seconds(text); }},
         {"--max-groups", "N", "that have series of their own (default 2000); the rest share one",
          [=](Text text) {
              settings->meter.max_series = static_cast<std::size_t>(parse_positive(text));
          }}});
    command.add("Flight recorder", flight_options(*settings));
    add_selectors(command, settings->trace.select, settings->trace.host_root);
    command.add("Ending (by default on Ctrl-C or SIGTERM)", {duration_option(settings->trace)});
    add_probe_options(command, settings->trace.probes);
    command.examples = {
        {"throttlescope serve --listen :9779", "metrics, for a Prometheus on another machine"},
        {"throttlescope serve --flight-dir /var/lib/throttlescope --trigger 'stall>50ms'",
         "also keep a trace of the minute before each long stall"}};
    command.run = [=] { return run(*settings); };
    return command;
}

} // namespace ts
