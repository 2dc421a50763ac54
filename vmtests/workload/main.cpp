#include "patterns.hpp"

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/file.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

#include <unistd.h>

#include <cerrno>
#include <thread>

namespace ts::workload {
namespace {

using namespace std::chrono_literals;

bool has_limit(const std::string& cgroup) {
    return !read_file(cgroup + "/cpu.max").value_or("").starts_with("max") &&
           read_file(cgroup + "/cpu.cfs_quota_us") != "-1\n";
}

// Returns the nr_periods line of the nearest cgroup that has a limit, from this cgroup upwards.
std::string read_period_count(const std::string& cgroup) {
    const auto counters = read_file(cgroup + "/cpu.stat");
    const std::size_t start = counters ? counters->find("nr_periods") : std::string::npos;
    if (start == std::string::npos)
        throw Error(ExitStatus::failed, "--align: found no cgroup with a limit, up to " + cgroup);
    const std::string line = counters->substr(start, counters->find('\n', start) - start);
    return has_limit(cgroup) ? line : read_period_count(cgroup + "/..");
}

// The kernel chooses when refills come, and a refill shows only as a change of nr_periods. Polling
// uses enough CPU to keep the timer running. If polling is throttled, the refill releases it.
Time next_aligned_start(const Settings& settings) {
    const std::string before = read_period_count(settings.cgroup);
    const Time deadline = now() + 20 * settings.period;
    while (read_period_count(settings.cgroup) == before) {
        if (now() > deadline)
            throw Error(ExitStatus::failed,
                        "--align: no period ended; does the cgroup have a limit?");
        std::this_thread::sleep_for(200us);
    }
    return now() + settings.period + *settings.align;
}

std::string to_json(const TimeSpan& span) {
    return format(R"("start_ns":{},"end_ns":{})", span.start.time_since_epoch().count(),
                  span.end.time_since_epoch().count()) +
           (span.cpu_clock ? format(R"(,"cpu_clock_ns":{})", span.cpu_clock->count()) : "");
}

std::string to_json(const std::vector<TimeSpan>& spans) {
    std::vector<std::string> objects;
    objects.reserve(spans.size());
    for (const TimeSpan& span : spans)
        objects.push_back("{" + to_json(span) + "}");
    return "[" + join(objects, ",") + "]";
}

std::string to_json(const ThreadLog& log) {
    std::string name;
    for (const char letter : printable(log.name))
        name += (letter == '"' || letter == '\\' ? "\\" : "") + std::string(1, letter);
    return format(R"({{"tid":{},"name":"{}",{},"cpu_ns":{},"tally":{},"gaps":{},"requests":{}}})",
                  log.tid, name, to_json(log.lifetime), log.cpu_time.count(), log.tally,
                  to_json(log.gaps), to_json(log.requests));
}

Time prepare(const Settings& settings) {
    if (!settings.cgroup.empty()) {
        if (const int reason = write_existing_file(settings.cgroup + "/cgroup.procs", "0"))
            throw Error(ExitStatus::failed, with_reason("cannot join " + settings.cgroup, reason));
    }
    return settings.align ? next_aligned_start(settings) : now();
}

// Exits without running destructors, because other threads may still be waiting.
[[noreturn]] void fail(const Error& error) {
    write_all(STDERR_FILENO, format("workload: {}\n{}\n", error.what(), error.hint()));
    _exit(static_cast<int>(error.status()));
}

void run(const Settings& settings) {
    const auto prepare_or_fail = [&] {
        try {
            return prepare(settings);
        } catch (const Error& error) {
            fail(error);
        }
    };
    std::vector<std::string> threads;
    for (const ThreadLog& log : run_threads(settings, prepare_or_fail))
        threads.push_back(to_json(log));
    const std::string report =
        format(R"({{"pid":{},"threads":[{}]}})", getpid(), join(threads, ","));
    if (const int reason = write_all(STDOUT_FILENO, report + "\n"))
        throw Error(ExitStatus::failed, with_reason("cannot write the report", reason));
}

} // namespace
} // namespace ts::workload

int main(int count, char** arguments) {
    try {
        ts::workload::run(ts::workload::parse_settings(count, arguments));
        return 0;
    } catch (const ts::Error& error) {
        ts::workload::fail(error);
    }
}
