#include "app/commands/simulate.hpp"

#include "app/gate_check.hpp"
#include "app/report_writer.hpp"
#include "app/trace_recorder.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "base/units.hpp"
#include "event_fan_out.hpp"
#include "predict/run_simulation.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

constexpr double max_requests = 50e6;

void check(const SimulateOptions& options) {
    check_destinations(options.saving, options.output);
    refuse_if(options.duration > max_simulated_time,
              "--duration: the simulator runs for a day at most");
    refuse_if(options.workload.rate * ratio(options.duration, 1s) + options.workload.batch_size >
                  max_requests,
              "--rate and --duration give more than 50 million requests, which is the maximum");
    refuse_if(options.host.cpus > trace::max_cpus,
              format("--cores: the simulator takes up to {} cores", trace::max_cpus));
    refuse_if(options.millicores && options.request > options.millicores,
              "--request is above --limit, which Kubernetes refuses");
    refuse_if(!options.millicores && options.burst > 0ns, "--burst needs a limit");
    refuse_if(options.saving.probes.switches && options.saving.save.empty(),
              "--switches needs --save");
}

simulator::Setup setup_for(const SimulateOptions& options) {
    simulator::Setup setup;
    setup.host = options.host;
    setup.host.switches = options.saving.probes.switches;
    setup.slices_expire = options.slices_expire;
    // With this offset, the time of day in UTC is the time since the start.
    setup.start = setup.tick_phase = Time(1h);
    setup.unix_offset = -1h;
    setup.end = setup.start + options.duration;

    simulator::GroupSetup app{2, {"/app", "app"}, {{}, options.period, {}}, {}, setup.start};
    if (options.millicores)
        app.limit = make_limit(*options.millicores, options.period, options.burst);
    app.threads = options.threads;
    if (options.pod_millicores) {
        // The pod's period timer is out of phase with the container's.
        setup.groups.push_back({1,
                                {"/pod", "pod"},
                                make_limit(*options.pod_millicores, options.period, {}),
                                {},
                                setup.start + options.period / 2});
        app.identity = {"/pod/app", "pod/app"};
        app.parent = 0;
    }
    setup.groups.push_back(std::move(app));
    return setup;
}

} // namespace

ExitStatus run_simulate(const SimulateOptions& options) {
    check(options);
    simulator::Setup setup = setup_for(options);
    const std::vector<simulator::Job> jobs =
        simulator::generate_jobs(options.workload, setup.start, setup.end, options.period);
    setup.groups.back().jobs = jobs;

    ReportWriter writer(options.output, options.view);
    std::optional<TraceRecorder> recorder;
    if (!options.saving.save.empty())
        recorder.emplace(options.saving.save, options.saving.force, true);
    const simulator::Workload& workload = options.workload;
    inform(format("Simulating {:g} requests per second, each needing {} of CPU time, in batches of "
                  "{}, on {} and {}.",
                  workload.rate, format_duration(workload.work), workload.batch_size,
                  format_count(options.threads, "thread"), format_count(setup.host.cpus, "core")));
    if (options.request)
        inform("A CPU request is only a weight. The simulated node has no neighbours, so it "
               "changes nothing.");
    DemandExtractor extractor;
    std::vector<EventSink*> sinks{&extractor};
    if (recorder)
        sinks.push_back(&*recorder);
    EventFanOut fan_out(sinks);
    const Summary summary = run_simulation(setup, &fan_out, writer.listener());
    if (recorder)
        recorder->finish();
    writer.write(summary, writer.has_recommendations(false) ? writer.assess(extractor, summary)
                                                            : Assessments());
    return apply_gate(summary, options.gate, {});
}

} // namespace ts
