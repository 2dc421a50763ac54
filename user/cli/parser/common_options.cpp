#include "cli/parser/common_options.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/limit.hpp"

#include <algorithm>

namespace ts {
namespace {

// In the order of Format.
constexpr std::string_view format_names[] = {"text", "json", "csv", "perfetto", "html"};

std::uint64_t parse_ring_size(const std::string& text) {
    const std::uint64_t bytes = parse_bytes(text);
    if (bytes < 4096 || bytes > (1U << 30U))
        throw Error(ExitStatus::usage, format("{} is not between 4K and 1G", quote(text)));
    return bytes;
}

// `pgrep -d,` and `pidof` give several.
void append_pids(std::vector<int>& pids, std::string list) {
    std::ranges::replace_if(
        list, [](char one) { return one == ' ' || one == '\n'; }, ',');
    const auto words = split(list, ',');
    if (words.empty())
        throw Error(ExitStatus::usage, "no process id was given");
    for (const std::string_view word : words)
        pids.push_back(parse_positive(word));
}

// No name of these kinds has a comma, so one separates two.
std::function<void(const std::string&)> append_names(std::vector<std::string>& names) {
    return [&](const std::string& list) {
        if (split(trim(list), ',').empty())
            throw Error(ExitStatus::usage, "the name is empty");
        for (const std::string_view name : split(trim(list), ','))
            names.emplace_back(trim(name));
    };
}

void add_histograms(LiveStyle& style, const std::string& list) {
    auto& kinds = style.histograms ? *style.histograms : style.histograms.emplace();
    for (const std::size_t choice : parse_choices(list, histogram_names())) {
        if (std::ranges::count(kinds, static_cast<HistogramKind>(choice)) == 0)
            kinds.push_back(static_cast<HistogramKind>(choice));
    }
}

} // namespace

Option histogram_option(LiveStyle& style, std::string_view usual) {
    return {"--hist", "LIST",
            format("which histograms: stall, stop, dry (when the pool ran dry), use (per period), "
                   "runnable, grant, all or none (default {})",
                   usual),
            [&](const std::string& text) { add_histograms(style, text); }, histogram_names()};
}

Option per_thread_option(LiveStyle& style) {
    return {"--per-thread", "", "the threads that spent the quota, and those that waited",
            [&](const std::string& /*none*/) { style.per_thread = true; }};
}

Option duration_option(SourceOptions& options) {
    return {"--duration", "TIME", "end after this long: 30s, 5m",
            [&](const std::string& text) { options.duration = parse_run_time(text); }};
}

Option host_root_option(std::string& host_root) {
    return {"--host-root", "DIR", "in a container: where the host's files are mounted",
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
    command.add("Selecting (by default every limited cgroup; these repeat, and take globs)",
                {{"--pod", "[NS/]NAME", "this pod, or the pods of this workload",
                  append_names(select.pods)},
                 {"-n,--namespace", "NS", "the pods in this namespace; narrows --pod",
                  append_names(select.namespaces)},
                 {"--container", "NAME", "this container, by name or id; narrows --pod",
                  append_names(select.containers)},
                 {"--unit", "NAME", "this systemd unit", append_names(select.units)},
                 {"--cgroup", "PATH", "this cgroup, the groups below it and the limits above it",
                  [&](Text text) { select.cgroups.push_back(text); }},
                 {"--pid", "PID", "the cgroup of this process",
                  [&](Text text) { append_pids(select.pids, text); }},
                 host_root_option(host_root)});
}

void add_trace_options(Command& command, SourceOptions& options) {
    using Text = const std::string&;
    add_selectors(command, options.select, options.host_root);
    command.add("Ending (by default on Ctrl-C, or when COMMAND exits)", {duration_option(options)});
    command.add("Running COMMAND under a limit, in a temporary cgroup",
                {{"--limit", "CPU", "the limit: 500m, 0.5, 2",
                  [&](Text text) { options.millicores = parse_millicores(text); }},
                 {"--period", "TIME", "its period (default 100ms); the millicores stay the same",
                  [&](Text text) { options.period = parse_period(text); }},
                 {"--burst", "TIME", "unused quota that it may save up: 50ms",
                  [&](Text text) { options.burst = parse_duration(text); }}});
    command.set_program = [&](std::vector<std::string> words) {
        options.program = std::move(words);
    };
}

std::vector<Option> recording_options(SourceOptions& options) {
    using Text = const std::string&;
    return {{"--force", "", "replace the trace if it exists",
             [&](Text /*none*/) { options.force = true; }},
            {"--switches", "",
             "add each wake-up and switch of the selected groups' threads; costs more",
             [&](Text /*none*/) { options.probes.switches = true; }}};
}

void add_file_options(Command& command, SourceOptions& options) {
    using Text = const std::string&;
    command.add_file = [&](Text path) { options.files.push_back(path); };
    command.add(
        "Reading a trace: FILE, or - for standard input",
        {{"--from", "WHEN", "start here: 90s, -30s from the end, 12:04:10 or 2026-03-01T12:04:10Z",
          [&](Text text) { options.from = parse_time_spec(text); }},
         {"--to", "WHEN", "end here", [&](Text text) { options.to = parse_time_spec(text); }}});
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
    saving.insert(saving.begin(), {"--save", "FILE", "also record a trace, as record does",
                                   [&](Text text) { options.save = parse_file_name(text); }});
    command.add("Recording", std::move(saving));
}

void add_output_options(Command& command, OutputOptions& options,
                        const std::vector<Format>& formats) {
    using Text = const std::string&;
    std::vector<std::string> names;
    names.reserve(formats.size());
    for (const Format one : formats)
        names.emplace_back(format_names[static_cast<std::size_t>(one)]);
    command.add(
        "Output",
        {{"--format", "FORMAT", format("one of {} (default text)", join(names, ", ")),
          [&options, formats, names](Text text) {
              options.format = formats[parse_choice(text, names)];
              options.format_given = true;
          },
          names},
         {"--json", "", "short for --format json: one object a line",
          [&](Text /*none*/) {
              options.format = Format::json;
              options.format_given = true;
          }},
         {"-o,--output", "FILE", "write the results to FILE", [&options, formats](Text text) {
              options.path = parse_file_name(text);
              if (!options.format_given && std::ranges::count(formats, Format::html) > 0 &&
                  lower_case(text).ends_with(".html"))
                  options.format = Format::html;
          }}});
}

void add_gate_option(Command& command, std::vector<Condition>& conditions, bool modelled) {
    command.add("Checking", {{"--fail-if", "TEST",
                              "exit with 4 if any group meets this, such as 'stalls.p99>20ms', or "
                              "if that cannot be told; repeats",
                              [&, modelled](const std::string& text) {
                                  conditions.emplace_back(text, modelled);
                              }}});
}

void add_probe_options(Command& command, ProbeOptions& options) {
    using Text = const std::string&;
    command.add("Probes",
                {{"--attach",
                  "HOW",
                  "fentry or kprobe; by default fentry, where the kernel has it",
                  [&](Text text) {
                      const std::size_t choice = parse_choice(text, {"fentry", "kprobe", "auto"});
                      options.attach =
                          choice < 2 ? std::optional(static_cast<Attach>(choice)) : std::nullopt;
                  },
                  {"fentry", "kprobe"}},
                 {"--ring-size", "SIZE", "the ring buffer (default 128K a CPU, and at least 1M)",
                  [&](Text text) { options.ring_bytes = parse_ring_size(text); }},
                 {"--avoid", "FUNCTION", "do without this kernel function, as if it were inlined",
                  [&](Text text) {
                      const auto functions = hookable_functions();
                      for (const std::size_t choice : parse_choices(text, functions))
                          options.avoid.push_back(functions[choice]);
                  },
                  hookable_functions()}});
}

std::optional<Limit> requested_limit(const SourceOptions& options) {
    if (!options.millicores) {
        if (options.period || options.burst)
            throw Error(ExitStatus::usage,
                        format("{} needs --limit", options.period ? "--period" : "--burst"),
                        "For example: throttlescope --limit 500m --period 10ms -- COMMAND");
        return std::nullopt;
    }
    if (options.program.empty())
        throw Error(ExitStatus::usage,
                    "--limit needs a command to run: throttlescope never changes an existing limit",
                    "For example: throttlescope --limit 500m -- COMMAND");
    if (options.select != SelectorOptions{})
        throw Error(ExitStatus::usage, "--limit shows only its own group, so it does not go with "
                                       "a selector");

    return make_limit(*options.millicores, options.period.value_or(default_period),
                      options.burst.value_or(Duration()));
}

std::size_t parse_choice(std::string_view word, const std::vector<std::string>& choices) {
    const std::string lower = lower_case(trim(word));
    const auto found = std::ranges::find_if(choices, [&](const std::string& choice) {
        return lower == choice || lower == choice + "s" || lower == choice + "es";
    });
    if (found == choices.end())
        throw Error(ExitStatus::usage,
                    format("{} is not one of {}", quote(word), join(choices, ", ")));
    return static_cast<std::size_t>(found - choices.begin());
}

std::vector<std::size_t> parse_choices(std::string_view list, std::vector<std::string> choices) {
    const std::size_t count = choices.size();
    choices.insert(choices.end(), {"all", "none"});
    auto words = split(list, ',');
    if (words.empty())
        words.push_back(list);
    std::vector<std::size_t> chosen;
    for (const std::string_view word : words) {
        const std::size_t choice = parse_choice(word, choices);
        for (std::size_t i = 0; i < count; ++i) {
            if (choice == i || choice == count)
                chosen.push_back(i);
        }
    }
    return chosen;
}

std::optional<std::int64_t> parse_limit(const std::string& text) {
    if (std::ranges::count(split("none max unlimited off -1", ' '), lower_case(trim(text))) > 0)
        return std::nullopt;
    return parse_millicores(text);
}

std::uint32_t parse_threads(const std::string& text) {
    constexpr int most = 4096;
    const int threads = parse_positive(text);
    if (threads > most)
        throw Error(ExitStatus::usage, format("the model takes up to {} threads", most));
    return static_cast<std::uint32_t>(threads);
}

Duration parse_period(const std::string& text) {
    const Duration period = parse_duration(text);
    if (period < min_quota || period > max_period)
        throw Error(ExitStatus::usage,
                    format("{} is {}, and the kernel takes 1 ms to 1 s", quote(text),
                           format_duration(period)),
                    "The usual period is 100ms.");
    return std::chrono::round<std::chrono::microseconds>(period);
}

Duration parse_run_time(const std::string& text) {
    const Duration duration = parse_seconds(text);
    if (duration.count() == 0)
        throw Error(ExitStatus::usage, format("{} is no time at all", quote(text)),
                    "Leave the option out for the default, which for tracing is until Ctrl-C.");
    return duration;
}

std::string parse_file_name(const std::string& path) {
    const std::string lower = lower_case(path);
    if (path.empty())
        throw Error(ExitStatus::usage, "the file's name is empty");
    // kubectl has taught fingers the last two.
    if (std::ranges::count(format_names, lower) > 0 || lower == "yaml" || lower == "wide")
        throw Error(
            ExitStatus::usage, format("takes a file's name, not a format like {}", lower),
            format("For a format, use --format: --format json, say. For a file of that name, "
                   "write ./{}.",
                   path));
    return path;
}

std::uint64_t parse_size(const std::string& text, std::uint64_t least) {
    const std::uint64_t bytes = parse_bytes(text);
    if (bytes < least)
        throw Error(ExitStatus::usage,
                    format("{} is {}, and the least is {}K", quote(text), format_bytes(bytes),
                           least >> 10U),
                    "Give it a unit: 500M, 2G.");
    return bytes;
}

int parse_positive(std::string_view text) {
    const auto number = to_integer<int>(trim(text));
    if (!number || *number < 1)
        throw Error(ExitStatus::usage, format("{} is not a whole number above 0", quote(text)));
    return *number;
}

} // namespace ts
