// Runs the workload's threads, and records what each thread sees on its own clock.
#pragma once

#include "settings.hpp"

#include <functional>

namespace ts::workload {

struct TimeSpan {
    Time start;
    Time end;
    std::optional<Duration> cpu_clock = {}; // the thread's CPU time at the end
};

struct ThreadLog {
    int tid = 0;
    std::string name;
    TimeSpan lifetime;
    std::uint64_t tally = 0; // the shared loop counter when the thread ended
    Duration cpu_time{};
    std::vector<TimeSpan> gaps;     // times when the thread had work but was not running
    std::vector<TimeSpan> requests; // from when each was due until it was done
};

// Makes the threads, calls `prepare`, and starts them at the time that it returns.
std::vector<ThreadLog> run_threads(const Settings& settings, const std::function<Time()>& prepare);

} // namespace ts::workload
