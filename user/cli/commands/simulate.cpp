#include "app/commands/simulate.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/commands/all_commands.hpp"
#include "cli/parser/common_options.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

std::vector<std::string> arrival_names() {
    return {"even", "poisson"};
}

std::vector<std::string> model_names() {
    return {"classic", "task-based", "unified"};
}

Duration parse_between(const std::string& text, Duration min, Duration max) {
    const Duration value = parse_duration(text);
    if (value < min || value > max)
        throw Error(ExitStatus::usage, format("{} is not between {} and {}", quote(text),
                                              format_duration(min), format_duration(max)));
    return value;
}

void add_workload_options(Command& command, SimulateOptions& options) {
    using Text = const std::string&;
    simulator::Workload& workload = options.workload;
    command.add(
        "The workload",
        {{"--rate", "N", "Requests per second (default 30). You can also write 90/min.",
          [&](Text text) { workload.rate = parse_rate(text); }},
         {"--work", "TIME", "The CPU time that each request needs (default 12ms).",
          [&](Text text) { workload.work = parse_between(text, 1us, max_simulated_time); }},
         {"--clump", "N", "How many requests arrive together in one batch (default 1).",
          [&](Text text) {
              workload.batch_size = static_cast<std::uint32_t>(parse_positive(text));
          }},
         {"--arrivals", "HOW",
          "How the batches are spread over time: even (the default) or poisson.",
          [&](Text text) {
              workload.arrivals =
                  static_cast<simulator::Arrivals>(parse_choice(text, arrival_names()));
          },
          arrival_names()},
         {"--threads", "N", "How many requests are served at once (default 16).",
          [&](Text text) { options.threads = parse_threads(text); }},
         {"--duration", "TIME", "How much time to simulate (default 60s).",
          [&](Text text) { options.duration = parse_run_time(text); }},
         {"--seed", "N", "The random seed for poisson arrivals (default 1).", [&](Text text) {
              const auto seed = to_integer<std::uint64_t>(trim(text));
              if (!seed)
                  throw Error(ExitStatus::usage, format("{} is not a whole number", quote(text)));
              workload.seed = *seed;
          }}});
}

void add_node_options(Command& command, SimulateOptions& options) {
    using Text = const std::string&;
    Host& host = options.host;
    command.add(
        "The limit",
        {{"--limit", "CPU", "The limit, such as 500m, 2 or none (default 1).",
          [&](Text text) { options.millicores = parse_limit(text); }},
         {"--period", "TIME", period_help, [&](Text text) { options.period = parse_period(text); }},
         {"--burst", "TIME", burst_help, [&](Text text) { options.burst = parse_duration(text); }},
         {"--pod-limit", "CPU", "Add a parent cgroup with this limit.",
          [&](Text text) { options.pod_millicores = parse_limit(text); }},
         {"--request", "CPU", "The CPU request. It changes nothing on an idle node.",
          [&](Text text) { options.request = parse_millicores(text); }}});
    command.add(
        "The node",
        {{"--cores", "N", "The number of CPUs (default 16).",
          [&](Text text) { host.cpus = static_cast<Cpu>(parse_positive(text)); }},
         {"--model", "NAME",
          "How the kernel throttles: classic (the default), task-based or unified.",
          [&](Text text) {
              host.model = static_cast<KernelModel>(parse_choice(text, model_names()));
          },
          model_names()},
         {"--tick", "TIME",
          "How often the kernel charges CPU time (default 4ms). With 0, it charges continuously.",
          [&](Text text) { host.tick = parse_between(text, 0ns, 10ms); }},
         {"--slice", "TIME", "How much quota a CPU takes from the pool at a time (default 5ms).",
          [&](Text text) { host.slice = parse_between(text, 100us, 1s); }},
         {"--slice-expiry", "",
          "Discard unused slices at the end of each period, as Linux 4.18 to 5.3 do.",
          [&](Text /*none*/) { options.slices_expire = true; }}});
}

} // namespace

Command simulate_command() {
    const auto options = std::make_shared<SimulateOptions>();
    Command command;
    command.name = "simulate";
    command.summary =
        "Run a described workload under a described limit, in a simulator of the kernel";
    add_workload_options(command, *options);
    add_node_options(command, *options);
    command.add("View",
                {per_thread_option(options->view), histogram_option(options->view, "none")});
    add_saving_options(command, options->saving);
    add_gate_option(command, options->gate, true);
    add_output_options(command, options->output, formats_with(&Format::report));
    command.examples = {{"throttlescope simulate --limit 1200m --clump 12",
                         "A service uses a third of its limit, and still stalls."},
                        {"throttlescope simulate --limit 250m --work 300ms --rate 0.1",
                         "One long request runs under a small limit."},
                        {"throttlescope simulate --clump 12 --arrivals poisson --save demo.trace",
                         "Make a trace to try the other commands on."}};
    command.run = [=] { return run_simulate(*options); };
    return command;
}

} // namespace ts
