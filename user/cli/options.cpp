#include "cli/options.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

#include <algorithm>

namespace ts {
namespace {

using namespace std::chrono_literals;

// The kernel's bounds.
constexpr Duration shortest_quota = 1ms;
constexpr Duration longest_quota = Duration((std::int64_t{1} << 44) - 1);
constexpr Duration longest_period = 1s;

Duration parse_period(const std::string& text) {
    const Duration period = parse_duration(text);
    if (period < shortest_quota || period > longest_period)
        throw Error(ExitStatus::usage,
                    format("{} is {}, and the kernel takes 1 ms to 1 s", quote(text),
                           show_duration(period)),
                    "The usual period is 100ms.");
    return std::chrono::round<std::chrono::microseconds>(period);
}

Duration parse_run_time(const std::string& text) {
    const Duration duration = parse_seconds(text);
    if (duration.count() == 0)
        throw Error(ExitStatus::usage, format("{} is no time at all", quote(text)),
                    "Leave the option out to trace until Ctrl-C.");
    return duration;
}

std::string parse_output_path(const std::string& path) {
    const std::string lower = lower_case(path);
    if (path.empty())
        throw Error(ExitStatus::usage, "the file's name is empty");
    for (const char* name : {"json", "text", "csv", "yaml", "wide"}) {
        if (lower == name)
            throw Error(ExitStatus::usage,
                        format("takes a file's name, not a format like {}", lower),
                        format("Use --format text or --format json. For a file of that name, "
                               "write -o ./{}.",
                               path));
    }
    return path;
}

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

} // namespace

void add_trace_options(Command& command, TraceOptions& options) {
    using Text = const std::string&;
    command.add(
        "Selecting (by default every limited cgroup, present or future)",
        {{"--cgroup", "PATH",
          "this cgroup, the groups below it and the limits above it; repeats, and takes globs",
          [&](Text text) { options.cgroups.push_back(text); }},
         {"--pid", "PID", "the same, for the cgroup of this process",
          [&](Text text) { append_pids(options.pids, text); }}});
    command.add("Ending (by default on Ctrl-C, or when COMMAND exits)",
                {{"--duration", "TIME", "end after this long: 30s, 5m",
                  [&](Text text) { options.duration = parse_run_time(text); }}});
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

void add_output_options(Command& command, OutputOptions& options) {
    using Text = const std::string&;
    command.add("Output",
                {{"--format", "FORMAT", "text (the default), or json with one object a line",
                  [&](Text text) {
                      options.format = static_cast<Format>(parse_choice(text, {"text", "json"}));
                  }},
                 {"--json", "", "short for --format json",
                  [&](Text /*none*/) { options.format = Format::json; }},
                 {"-o,--output", "FILE", "write the results to FILE",
                  [&](Text text) { options.path = parse_output_path(text); }}});
}

void add_probe_options(Command& command, ProbeOptions& options) {
    using Text = const std::string&;
    command.add("Probes",
                {{"--attach", "HOW", "fentry or kprobe; by default fentry, where the kernel has it",
                  [&](Text text) {
                      const std::size_t choice = parse_choice(text, {"fentry", "kprobe", "auto"});
                      options.attach =
                          choice < 2 ? std::optional(static_cast<Attach>(choice)) : std::nullopt;
                  }},
                 {"--ring-size", "SIZE", "the ring buffer (default 128K a CPU, and at least 1M)",
                  [&](Text text) { options.ring_bytes = parse_ring_size(text); }},
                 {"--avoid", "FUNCTION", "do without this kernel function, as if it were inlined",
                  [&](Text text) {
                      const auto functions = hookable_functions();
                      for (const std::size_t choice : parse_choices(text, functions))
                          options.avoid.push_back(functions[choice]);
                  }}});
}

std::optional<Limit> requested_limit(const TraceOptions& options) {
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
    if (!options.cgroups.empty() || !options.pids.empty())
        throw Error(ExitStatus::usage, "--limit shows only its own group, so it does not go with "
                                       "--cgroup or --pid");

    const Duration period = options.period.value_or(100ms);
    if (*options.millicores > longest_quota * 1000 / period)
        throw Error(ExitStatus::usage, "--limit: that is more than the kernel takes");
    const Duration quota =
        std::chrono::floor<std::chrono::microseconds>(period * *options.millicores / 1000);
    if (quota < shortest_quota)
        throw Error(ExitStatus::usage,
                    format("--limit: {}m is {} per {}, and the kernel takes no less than 1 ms",
                           *options.millicores, show_duration(quota), show_duration(period)),
                    format("Raise the limit to {}m, or lengthen --period.",
                           (shortest_quota * 1000 + period - 1ns) / period));
    const Duration burst = options.burst.value_or(Duration());
    if (burst > quota)
        throw Error(ExitStatus::usage,
                    format("--burst: {} is more than the quota of {}, which the kernel refuses",
                           show_duration(burst), show_duration(quota)));
    return Limit{quota, period, burst};
}

std::size_t parse_choice(std::string_view word, const std::vector<std::string>& choices) {
    const std::string lower = lower_case(trim(word));
    const auto found = std::ranges::find_if(choices, [&](const std::string& choice) {
        return lower == choice || lower == choice + "s";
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

int parse_positive(std::string_view text) {
    const auto number = to_integer<int>(trim(text));
    if (!number || *number < 1)
        throw Error(ExitStatus::usage, format("{} is not a whole number above 0", quote(text)));
    return *number;
}

} // namespace ts
