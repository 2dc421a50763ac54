#include "cli/parser/common_options.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "capture/stacks/sample_interval.hpp"
#include "output/common/histogram_labels.hpp"

#include <algorithm>

namespace ts {
namespace {

std::uint64_t parse_ring_size(const std::string& text) {
    const std::uint64_t bytes = parse_bytes(text);
    if (bytes < 4096 || bytes > (1U << 30U))
        throw Error(ExitStatus::usage, format("{} is not between 4K and 1G", quote(text)));
    return bytes;
}

unsigned parse_stack_rate(const std::string& text) {
    const std::string typed = lower_case(trim(text));
    const double rate =
        parse_rate(trim(typed.ends_with("hz") ? typed.substr(0, typed.size() - 2) : typed));
    if (rate < 1 || rate > max_stack_rate)
        throw Error(ExitStatus::usage, format("{} is not between 1 and {} samples a second",
                                              quote(text), max_stack_rate));
    return static_cast<unsigned>(std::lround(rate));
}

Duration parse_signed_duration(std::string_view text) {
    if (text.starts_with('-'))
        return -parse_duration(text.substr(1));
    return parse_duration(text.substr(text.starts_with('+') ? 1 : 0));
}

// It takes a list, because `pgrep -d,` and `pidof` print several ids.
void append_pids(std::vector<int>& pids, std::string list) {
    std::ranges::replace_if(
        list, [](char one) { return one == ' ' || one == '\n'; }, ',');
    const auto words = split(list, ',');
    if (words.empty())
        throw Error(ExitStatus::usage, "no process id was given");
    for (const std::string_view word : words)
        pids.push_back(parse_positive(word));
}

// These kinds of name never contain a comma, so a comma separates two names.
std::function<void(const std::string&)> append_names(std::vector<std::string>& names) {
    return [&](const std::string& list) {
        if (split(trim(list), ',').empty())
            throw Error(ExitStatus::usage, "the name is empty");
        for (const std::string_view name : split(trim(list), ','))
            names.emplace_back(trim(name));
    };
}

void add_histograms(ViewOptions& view, const std::string& list) {
    auto& kinds = view.histograms ? *view.histograms : view.histograms.emplace();
    for (const std::size_t choice : parse_choices(list, histogram_names())) {
        if (std::ranges::count(kinds, static_cast<HistogramKind>(choice)) == 0)
            kinds.push_back(static_cast<HistogramKind>(choice));
    }
}

} // namespace

Option top_option(ViewOptions& view, const std::string& help) {
    return {"--top", "N", help, [&](const std::string& text) { view.top = parse_positive(text); }};
}

Option histogram_option(ViewOptions& view, std::string_view default_list) {
    return {"--hist", "LIST",
            format("Histograms to show: stall, freeze, exhausted (how far into a period the quota "
                   "ran out), use (quota used in each period), runnable, grant, latency (of "
                   "requests), all or none. The "
                   "default is {}.",
                   default_list),
            [&](const std::string& text) { add_histograms(view, text); }, histogram_names()};
}

Option per_thread_option(ViewOptions& view) {
    return {"--per-thread", "",
            "List the threads that used the quota, and those that were throttled.",
            [&](const std::string& /*none*/) { view.per_thread = true; }};
}

Option duration_option(SourceOptions& options) {
    return {"--duration", "TIME", "End after this long, such as 30s or 5m.",
            [&](const std::string& text) { options.duration = parse_run_time(text); }};
}

Option host_root_option(std::string& host_root) {
    return {"--host-root", "DIR",
            "When running in a container, where the host's files are mounted.",
            [&](const std::string& text) {
                const std::unique_ptr<char, decltype(&std::free)> real(
                    realpath((text + "/.").c_str(), nullptr), std::free);
                if (text.empty() || !real)
                    throw Error(ExitStatus::usage, with_reason("cannot use " + quote(text),
                                                               text.empty() ? ENOENT : errno));
                host_root = std::string_view(real.get()) == "/" ? "" : real.get();
            }};
}

void add_selectors(Command& command, SelectorOptions& select, std::string& host_root) {
    using Text = const std::string&;
    command.add("Selecting (default: every limited cgroup; you can repeat these and use globs)",
                {{"--pod", "[NS/]NAME", "Select this pod, or the pods of this workload.",
                  append_names(select.pods)},
                 {"-n,--namespace", "NS", "Select the pods in this namespace. It narrows --pod.",
                  append_names(select.namespaces)},
                 {"--container", "NAME", "Select this container, by name or id. It narrows --pod.",
                  append_names(select.containers)},
                 {"--unit", "NAME", "Select this systemd unit.", append_names(select.units)},
                 {"--cgroup", "PATH",
                  "Select this cgroup, its children, and its parents that have a limit.",
                  [&](Text text) { select.cgroups.push_back(text); }},
                 {"--pid", "PID", "Select the cgroup of this process.",
                  [&](Text text) { append_pids(select.pids, text); }},
                 host_root_option(host_root)});
}

void add_requests_option(Command& command, ProbeOptions& options) {
    command.add("Requests", {{"--requests", "",
                              "Also time the requests that the selected groups serve over TCP. No "
                              "data is read. This costs more CPU.",
                              [&](const std::string& /*none*/) { options.requests = true; }}});
}

void add_stacks_options(Command& command, ProbeOptions& options) {
    command.add(
        "Stacks",
        {{"--stacks", "",
          "Also sample the stacks of the selected groups, to name the code that used the quota.",
          [&](const std::string& /*none*/) {
              options.stack_rate =
                  options.stack_rate != 0 ? options.stack_rate : default_stack_rate;
          }},
         {"--stack-rate", "HZ",
          format(
              "Take about this many samples in each second of CPU time (default {}, at most {}). "
              "It turns on --stacks.",
              default_stack_rate, max_stack_rate),
          [&](const std::string& text) { options.stack_rate = parse_stack_rate(text); }}});
}

void add_trace_options(Command& command, SourceOptions& options) {
    using Text = const std::string&;
    add_selectors(command, options.select, options.host_root);
    add_requests_option(command, options.probes);
    add_stacks_options(command, options.probes);
    command.add("Ending (by default on Ctrl-C, or when COMMAND exits)", {duration_option(options)});
    command.add(
        "Running COMMAND under a limit, in a temporary cgroup",
        {{"--limit", "CPU", "The limit, such as 500m, 0.5 or 2.",
          [&](Text text) { options.millicores = parse_millicores(text); }},
         {"--period", "TIME", period_help, [&](Text text) { options.period = parse_period(text); }},
         {"--burst", "TIME", burst_help,
          [&](Text text) { options.burst = parse_duration(text); }}});
    command.set_program = [&](std::vector<std::string> words) {
        options.program = std::move(words);
    };
}

std::vector<Option> recording_options(SourceOptions& options) {
    using Text = const std::string&;
    return {{"--force", "", "Overwrite the trace file if it exists.",
             [&](Text /*none*/) { options.force = true; }},
            {"--switches", "",
             "Also record each wake-up and context switch of the selected groups' threads. This "
             "costs more CPU.",
             [&](Text /*none*/) { options.probes.switches = true; }}};
}

void add_file_options(Command& command, SourceOptions& options) {
    using Text = const std::string&;
    command.add_file = [&](Text path) { options.files.push_back(path); };
    command.add("Reading a trace: FILE, or - for standard input",
                {{"--from", "WHEN",
                  "Start at this time: 90s (from the start), -30s (from the end), 12:04:10 or "
                  "2026-03-01T12:04:10Z.",
                  [&](Text text) { options.from = parse_time_spec(text); }},
                 {"--to", "WHEN", "End at this time.",
                  [&](Text text) { options.to = parse_time_spec(text); }}});
    command.add(command.options.back().section,
                request_log_options(
                    options.logs,
                    "Take the requests from this log: CSV with start_unix_ms,latency_ms, an access "
                    "log of nginx, Envoy or Istio, spans as OTLP, Jaeger or Zipkin JSON, or the "
                    "results of k6 or vegeta. You can repeat this option.",
                    "Add this to the log's times, if its clock differs from the node's. Examples "
                    "are 40ms and -1h."));
}

std::vector<Option> request_log_options(RequestLogOptions& logs, const std::string& files_help,
                                        const std::string& offset_help) {
    using Text = const std::string&;
    return {{std::string(logs.files_option), "FILE", files_help,
             [&](Text text) { logs.files.push_back(parse_file_name(text)); }},
            {std::string(logs.offset_option), "TIME", offset_help,
             [&](Text text) { logs.offset = parse_signed_duration(text); }}};
}

void add_source_options(Command& command, SourceOptions& options) {
    add_trace_options(command, options);
    command.operand = "[FILE]";
    add_file_options(command, options);
    add_saving_options(command, options);
}

void add_saving_options(Command& command, SourceOptions& options) {
    using Text = const std::string&;
    std::vector<Option> saving = recording_options(options);
    saving.insert(saving.begin(), {"--save", "FILE", "Also write a trace to FILE, as record does.",
                                   [&](Text text) { options.save = parse_file_name(text); }});
    command.add("Recording", std::move(saving));
}

void add_output_options(Command& command, OutputOptions& options,
                        const std::vector<const Format*>& formats) {
    using Text = const std::string&;
    options.format = formats.front();
    std::vector<std::string> names;
    names.reserve(formats.size());
    for (const Format* one : formats)
        names.emplace_back(one->name);
    const auto format_was_given = std::make_shared<bool>(false);
    const auto set_format = [=, &options](Text name) {
        options.format = formats[parse_choice(name, names)];
        *format_was_given = true;
    };
    const auto set_path = [=, &options](Text path) {
        options.path = parse_file_name(path);
        for (const Format* one : formats) {
            for (const std::string_view ending : {one->file_ending, one->other_file_ending}) {
                if (!*format_was_given && !ending.empty() && lower_case(path).ends_with(ending))
                    options.format = one;
            }
        }
    };
    command.add(
        "Output",
        {{"--format", "FORMAT", format("One of {} (default {}).", join(names, ", "), names.front()),
          set_format, names},
         {"--json", "", "Short for --format json, which prints one object on each line.",
          [=](Text /*none*/) { set_format("json"); }},
         {"-o,--output", "FILE", "Write the results to FILE.", set_path}});
}

void add_gate_option(Command& command, std::vector<Condition>& conditions, bool simulated) {
    command.add(
        "Checking",
        {{"--fail-if", "TEST",
          "Exit with status 4 if any group meets this test, such as 'stalls.p99>20ms', or if the "
          "answer is unknown. You can repeat this option.",
          [&, simulated](const std::string& text) { conditions.emplace_back(text, simulated); }}});
}

Option goal_option(std::vector<Condition>& goals, const std::string& help) {
    return {
        "--goal", "TEST", help, [&](const std::string& text) {
            const Condition& goal = goals.emplace_back(text, true);
            refuse_if(
                goal.is_lower_bound() || !goal.is_about_groups(),
                format("{} is not something that more CPU can achieve", quote(text)),
                "A goal says what should be true, such as 'delay.p99<10ms' or 'stalls.count==0'.");
        }};
}

void add_probe_options(Command& command, ProbeOptions& options) {
    using Text = const std::string&;
    command.add("Probes",
                {{"--attach",
                  "HOW",
                  "How to attach the probes: fentry or kprobe. The default is fentry, if the "
                  "kernel supports it and can remove it quickly.",
                  [&](Text text) {
                      const std::size_t choice = parse_choice(text, {"fentry", "kprobe", "auto"});
                      options.attach =
                          choice < 2 ? std::optional(static_cast<Attach>(choice)) : std::nullopt;
                  },
                  {"fentry", "kprobe"}},
                 {"--ring-size", "SIZE",
                  "The size of the ring buffer. The default is 128K per CPU, and at least 1M.",
                  [&](Text text) { options.ring_bytes = parse_ring_size(text); }},
                 {"--avoid", "FUNCTION", "Do not hook this kernel function, as if it were inlined.",
                  [&](Text text) {
                      const auto functions = hookable_functions();
                      for (const std::size_t choice : parse_choices(text, functions))
                          options.avoid.push_back(functions[choice]);
                  },
                  hookable_functions()}});
}

} // namespace ts
