#include "settings.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

#include <getopt.h>

#include <algorithm>
#include <functional>

namespace ts::workload {
namespace {

constexpr const char* help = R"(Usage: workload [OPTIONS]
Uses CPU in a known pattern, and prints as JSON what its own threads saw.

  --pattern spin      every thread runs all the time (the default)
            even      a batch of --clump requests arrives --every TIME; each needs --work
            poisson   the same, at random times from --seed; --every is the mean
            sleepy    every thread does --work, sleeps for --every, and starts again
            pingpong  two threads pass a byte back and forth through pipes, --rounds times
            client    sends --rounds requests of 32 bytes over TCP, and waits for each reply
            server    answers that many requests
  --port N            the server's port on 127.0.0.1 (8000)
  --writes N          send each request or reply with this many writes, as one packet (1)
  --reads N           receive each with this many reads (1)
  --reconnect         the client opens a connection for each request
  --threads N         how many threads (1)
  --names A,B         their names, in turn
  --cpus 0,1          the CPU that each is pinned to, in turn
  --duration TIME     how long threads spin, or requests arrive (1s)
  --gap TIME          the shortest time off the CPU to report (500us)
  --cpu-clock         also give the thread's CPU time at the end of each gap and request
  --cgroup DIR        join this cgroup first
  --rewrite FILE      after each request, write a different quota to this file
  --tally FILE        count loop iterations in this file, which workloads can share
  --align TIME        start this long after a refill of that cgroup's pool
  --period TIME       that cgroup's period (100ms))";

[[noreturn]] void throw_usage_error(const std::string& message) {
    throw Error(ExitStatus::usage, message, help);
}

unsigned number(std::string_view text) {
    const auto value = to_integer<unsigned>(text);
    if (!value)
        throw_usage_error(quote(text) + " is not a whole number");
    return *value;
}

Pattern pattern(std::string_view text) {
    const auto names = split("spin even poisson sleepy pingpong client server", ' ');
    const auto found = std::ranges::find(names, text);
    if (found == names.end())
        throw_usage_error(quote(text) + " is not a pattern");
    return static_cast<Pattern>(found - names.begin());
}

void check(const Settings& settings) {
    const bool has_rounds = settings.pattern >= Pattern::pingpong;
    const bool paced = settings.pattern != Pattern::spin && !has_rounds;
    if (paced && (settings.work.count() == 0 || settings.every.count() == 0))
        throw_usage_error("this pattern needs --work and --every");
    if (has_rounds && settings.rounds == 0)
        throw_usage_error("this pattern needs --rounds");
    for (const unsigned parts : {settings.writes, settings.reads}) {
        if (parts == 0 || message_bytes % parts != 0)
            throw_usage_error("--writes and --reads must divide 32");
    }
    if (settings.threads == 0 || settings.batch_size == 0 || settings.period.count() == 0)
        throw_usage_error("--threads, --clump and --period must be above 0");
    if (settings.align && settings.cgroup.empty())
        throw_usage_error("--align needs --cgroup");
}

} // namespace

Settings parse_settings(int count, char** arguments) {
    using Text = std::string_view;
    Settings settings;
    const std::vector<std::pair<const char*, std::function<void(Text)>>> setters{
        {"pattern", [&](Text text) { settings.pattern = pattern(text); }},
        {"threads", [&](Text text) { settings.threads = number(text); }},
        {"names",
         [&](Text text) {
             for (const Text name : split(text, ','))
                 settings.names.emplace_back(name);
         }},
        {"cpus",
         [&](Text text) {
             for (const Text cpu : split(text, ','))
                 settings.cpus.push_back(number(cpu));
         }},
        {"duration", [&](Text text) { settings.duration = parse_duration(text); }},
        {"work", [&](Text text) { settings.work = parse_duration(text); }},
        {"every", [&](Text text) { settings.every = parse_duration(text); }},
        {"clump", [&](Text text) { settings.batch_size = number(text); }},
        {"seed", [&](Text text) { settings.seed = number(text); }},
        {"rounds", [&](Text text) { settings.rounds = number(text); }},
        {"port", [&](Text text) { settings.port = number(text); }},
        {"writes", [&](Text text) { settings.writes = number(text); }},
        {"reads", [&](Text text) { settings.reads = number(text); }},
        {"reconnect", [&](Text) { settings.reconnect = true; }},
        {"gap", [&](Text text) { settings.shortest_gap = parse_duration(text); }},
        {"cpu-clock", [&](Text) { settings.cpu_clock = true; }},
        {"cgroup", [&](Text text) { settings.cgroup = text; }},
        {"rewrite", [&](Text text) { settings.rewrite = text; }},
        {"tally", [&](Text text) { settings.tally = text; }},
        {"align", [&](Text text) { settings.align = parse_duration(text); }},
        {"period", [&](Text text) { settings.period = parse_duration(text); }},
    };
    std::vector<option> options(setters.size() + 1);
    for (std::size_t i = 0; i < setters.size(); ++i) {
        const bool is_flag =
            setters[i].first == Text("cpu-clock") || setters[i].first == Text("reconnect");
        options[i] = {setters[i].first, is_flag ? no_argument : required_argument, nullptr, 0};
    }

    opterr = 0;
    int index = 0;
    for (int found = 0;
         (found = getopt_long(count, arguments, "", options.data(), &index)) != -1;) {
        if (found != 0)
            throw_usage_error("cannot use " + quote(arguments[optind - 1]));
        setters[static_cast<std::size_t>(index)].second(optarg != nullptr ? optarg : "");
    }
    if (optind < count)
        throw_usage_error("cannot use " + quote(arguments[optind]));
    check(settings);
    return settings;
}

} // namespace ts::workload
