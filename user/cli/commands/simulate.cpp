#include "app/event_source.hpp"
#include "app/report_writer.hpp"
#include "app/trace_recorder.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/limit.hpp"
#include "predict/run_simulation.hpp"
#include "simulator/arrivals.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

constexpr double max_requests = 50e6;
constexpr Duration longest_run = 24h;

std::vector<std::string> arrival_names() {
    return {"even", "poisson"};
}

std::vector<std::string> model_names() {
    return {"classic", "task-based", "unified"};
}

struct Settings {
    std::optional<std::int64_t> millicores = 1000;
    std::optional<std::int64_t> pod_millicores;
    std::optional<std::int64_t> request;
    Duration period = default_period;
    Duration burst{};
    std::uint32_t threads = 16;
    simulator::Workload workload;
    Host host{"the simulator", "model", KernelModel::classic, 2, 16, 5ms, 4ms, {}, {}};
    bool slices_expire = false;
    Duration duration = 60s;

    SourceOptions saving;
    OutputOptions output;
    LiveStyle style;
    std::vector<Condition> gate;
};

Duration parse_between(const std::string& text, Duration least, Duration most) {
    const Duration value = parse_duration(text);
    if (value < least || value > most)
        throw Error(ExitStatus::usage, format("{} is not between {} and {}", quote(text),
                                              format_duration(least), format_duration(most)));
    return value;
}

void check(const Settings& settings) {
    const auto refuse_if = [](bool wrong, const std::string& message) {
        if (wrong)
            throw Error(ExitStatus::usage, message);
    };
    check_destinations(settings.saving, settings.output);
    refuse_if(settings.duration > longest_run, "--duration: the model runs for a day at most");
    refuse_if(settings.workload.rate * ratio(settings.duration, 1s) + settings.workload.batch_size >
                  max_requests,
              "--rate and --duration come to more than 50 million requests");
    refuse_if(settings.host.cpus > trace::max_cpus,
              format("--cores: the model takes up to {}", trace::max_cpus));
    refuse_if(settings.millicores && settings.request > settings.millicores,
              "--request is above --limit, which Kubernetes refuses");
    refuse_if(!settings.millicores && settings.burst > 0ns, "--burst needs a limit");
    refuse_if(settings.saving.probes.switches && settings.saving.save.empty(),
              "--switches is for --save");
}

simulator::Setup setup_for(const Settings& settings) {
    simulator::Setup setup;
    setup.host = settings.host;
    setup.host.switches = settings.saving.probes.switches;
    setup.slices_expire = settings.slices_expire;
    // So that a time of day, in UTC, is the time since the start.
    setup.start = setup.begin = setup.tick_phase = Time(1h);
    setup.unix_offset = -1h;
    setup.end = setup.start + settings.duration;

    simulator::GroupSetup app{2, {"/app", "app"}, {{}, settings.period, {}}, {}, setup.start};
    if (settings.millicores)
        app.limit = make_limit(*settings.millicores, settings.period, settings.burst);
    app.threads = settings.threads;
    if (settings.pod_millicores) {
        // Its timer has a phase of its own.
        setup.tenants.push_back({1,
                                 {"/pod", "pod"},
                                 make_limit(*settings.pod_millicores, settings.period, {}),
                                 {},
                                 setup.start + settings.period / 2});
        app.identity = {"/pod/app", "pod/app"};
        app.parent = 0;
    }
    setup.tenants.push_back(std::move(app));
    return setup;
}

ExitStatus run(const Settings& settings) {
    check(settings);
    simulator::Setup setup = setup_for(settings);
    const std::vector<simulator::Job> jobs =
        simulator::jobs_of(settings.workload, setup.start, setup.end, settings.period);
    setup.tenants.back().jobs = jobs;

    Reporter reporter(settings.output, settings.style);
    std::optional<TraceRecorder> recorder;
    if (!settings.saving.save.empty())
        recorder.emplace(settings.saving.save, settings.saving.force, true);
    const simulator::Workload& workload = settings.workload;
    inform(format("Simulating {:g} requests a second of {} each, {} at a time, on {} and {}.",
                  workload.rate, format_duration(workload.work), workload.batch_size,
                  format_count(settings.threads, "thread"), format_count(setup.host.cpus, "core")));
    if (settings.request)
        inform("A request is only a weight. With no neighbours on the node, it changes nothing.");
    const Summary summary =
        run_simulation(setup, recorder ? &*recorder : nullptr, &reporter.aggregator());
    if (recorder)
        recorder->finish();
    reporter.write(summary);
    return apply_gate(summary, settings.gate, {});
}

void add_workload_options(Command& command, Settings& settings) {
    using Text = const std::string&;
    simulator::Workload& workload = settings.workload;
    command.add("The workload",
                {{"--rate", "N", "requests a second (default 30); also 90/min",
                  [&](Text text) { workload.rate = parse_rate(text); }},
                 {"--work", "TIME", "the CPU time that each needs (default 12ms)",
                  [&](Text text) { workload.work = parse_between(text, 1us, longest_run); }},
                 {"--clump", "N", "how many arrive together (default 1)",
                  [&](Text text) {
                      workload.batch_size = static_cast<std::uint32_t>(parse_positive(text));
                  }},
                 {"--arrivals", "HOW", "even or poisson (default even)",
                  [&](Text text) {
                      workload.arrivals =
                          static_cast<simulator::Arrivals>(parse_choice(text, arrival_names()));
                  },
                  arrival_names()},
                 {"--threads", "N", "how many are served at once (default 16)",
                  [&](Text text) { settings.threads = parse_threads(text); }},
                 {"--duration", "TIME", "how long to run (default 60s)",
                  [&](Text text) { settings.duration = parse_run_time(text); }},
                 {"--seed", "N", "for poisson arrivals (default 1)", [&](Text text) {
                      const auto seed = to_integer<std::uint64_t>(trim(text));
                      if (!seed)
                          throw Error(ExitStatus::usage,
                                      format("{} is not a whole number", quote(text)));
                      workload.seed = *seed;
                  }}});
}

void add_node_options(Command& command, Settings& settings) {
    using Text = const std::string&;
    Host& host = settings.host;
    command.add("The limit",
                {{"--limit", "CPU", "500m, 2 or none (default 1)",
                  [&](Text text) { settings.millicores = parse_limit(text); }},
                 {"--period", "TIME", "its period (default 100ms); the millicores stay the same",
                  [&](Text text) { settings.period = parse_period(text); }},
                 {"--burst", "TIME", "unused quota that it may save up",
                  [&](Text text) { settings.burst = parse_duration(text); }},
                 {"--pod-limit", "CPU", "a second limit, above it",
                  [&](Text text) { settings.pod_millicores = parse_limit(text); }},
                 {"--request", "CPU", "its request, which changes nothing on an idle node",
                  [&](Text text) { settings.request = parse_millicores(text); }}});
    command.add("The node",
                {{"--cores", "N", "how many CPUs (default 16)",
                  [&](Text text) { host.cpus = static_cast<Cpu>(parse_positive(text)); }},
                 {"--model", "NAME", "classic, task-based or unified (default classic)",
                  [&](Text text) {
                      host.model = static_cast<KernelModel>(parse_choice(text, model_names()));
                  },
                  model_names()},
                 {"--tick", "TIME", "how often use is charged (default 4ms); 0 is at once",
                  [&](Text text) { host.tick = parse_between(text, 0ns, 10ms); }},
                 {"--slice", "TIME", "what a CPU takes from the pool (default 5ms)",
                  [&](Text text) { host.slice = parse_between(text, 100us, 1s); }},
                 {"--slice-expiry", "", "slices are lost as a period ends, as on Linux 4.18 to 5.3",
                  [&](Text /*none*/) { settings.slices_expire = true; }}});
}

} // namespace

Command simulate_command() {
    const auto settings = std::make_shared<Settings>();
    Command command;
    command.name = "simulate";
    command.summary = "A described workload under a described limit, in a model of the kernel";
    add_workload_options(command, *settings);
    add_node_options(command, *settings);
    command.add("View",
                {per_thread_option(settings->style), histogram_option(settings->style, "none")});
    add_saving_options(command, settings->saving);
    add_gate_option(command, settings->gate, true);
    add_output_options(command, settings->output, Reporter::formats());
    command.examples = {{"throttlescope simulate --limit 1200m --clump 12",
                         "a third of the limit in use, and stalls all the same"},
                        {"throttlescope simulate --limit 250m --work 300ms --rate 0.1",
                         "one long request under a small limit"},
                        {"throttlescope simulate --clump 12 --arrivals poisson --save demo.trace",
                         "a trace to try the other commands on"}};
    command.run = [=] { return run(*settings); };
    return command;
}

} // namespace ts
