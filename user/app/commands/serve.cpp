#include "app/commands/serve.hpp"

#include "analysis/detect/analyzer.hpp"
#include "analysis/detect/listener_fan_out.hpp"
#include "app/live_session.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/version.hpp"
#include "serve/flight/trigger_listener.hpp"
#include "serve/http/routes.hpp"

#include <malloc.h>
#include <sys/prctl.h>

namespace ts {
namespace {

using namespace std::chrono_literals;

void announce(const Address& address, const FlightOptions& flight) {
    inform(format("Serving http://{}/metrics", format_address(address)));
    if (!flight.folder.empty())
        inform(format("The flight recorder keeps the last {}, and writes it to {} on {}.",
                      format_duration(flight.keep), quote(flight.folder),
                      flight.triggers.empty() ? "SIGUSR1 only, because there is no --trigger"
                                              : "a trigger or SIGUSR1"));
}

} // namespace

ExitStatus run_serve(const ServeOptions& options) {
    catch_user_signal();
    // All threads share one heap, so that malloc_trim() can return all free memory to the kernel.
    mallopt(M_ARENA_MAX, 1);
    // With transparent huge pages, the kernel would fill the returned memory in again.
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    Address address = options.address;
    Routes routes(std::string{version()});
    const HttpServer server(listen_on(address),
                            [&](std::string_view path) { return routes.route(path); });

    std::optional<FlightRecorder> recorder;
    std::optional<FlightTriggerListener> triggers;
    if (!options.flight.folder.empty())
        triggers.emplace(recorder.emplace(options.flight, warn));
    SessionControls controls;
    Time trimmed;
    const auto publish = [&](MetricsSnapshot snapshot) {
        const Time time = snapshot.time;
        routes.publish(std::move(snapshot), controls.probe_time(),
                       recorder ? std::optional(recorder->stats()) : std::nullopt);
        if (trimmed == Time())
            announce(address, options.flight);
        if (time - trimmed >= 10s || trimmed == Time()) {
            malloc_trim(0);
            trimmed = time;
        }
    };
    MetricsCollector collector(options.metrics, publish);
    sizing::Meters meters(collector);
    sizing::Meters* const used_meters = options.metrics.sizing ? &meters : nullptr;
    ListenerFanOut listeners{used_meters, &collector, triggers ? &*triggers : nullptr};
    SourceOptions source = options.source;
    source.probes.metrics_only = !recorder;
    source.probes.logs_runs = options.metrics.sizing;
    Analyzer analyzer(listeners.simplest(), !source.probes.metrics_only);
    Consumer consumer{.sinks = {&analyzer}, .on_poll = {}, .controls = &controls};
    consumer.meters = used_meters;
    consumer.on_lost_runs = [&](std::uint64_t runs) { collector.on_loss({}, {.events = runs}); };
    if (recorder)
        consumer.sinks.insert(consumer.sinks.begin(), &*recorder);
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
            controls.schedule_snapshot();
        recorder->poll();
        return true;
    };
    trace_kernel(source, consumer);
    if (recorder && !recorder->finish(10s))
        throw Error(ExitStatus::failed,
                    format("gave up waiting for the last traces to be written to {}",
                           quote(options.flight.folder)));
    return ExitStatus::done;
}

} // namespace ts
