// The threads, and what each saw by its own clock.
#pragma once

#include "settings.hpp"

#include <functional>

namespace ts::workload {

struct TimeSpan {
    Time start;
    Time end;
    std::optional<Duration> cpu_clock = {}; // the thread's, at the end
};

struct ThreadLog {
    int tid = 0;
    std::string name;
    TimeSpan lifetime;
    std::uint64_t tally = 0; // as it ended
    Duration cpu_time{};
    std::vector<TimeSpan> gaps;     // between two readings of the clock in the middle of work
    std::vector<TimeSpan> requests; // from when each was due until it was done
};

// Makes the threads, calls `prepare`, and starts them at the time that it gives.
std::vector<ThreadLog> run_threads(const Settings& settings, const std::function<Time()>& prepare);

} // namespace ts::workload
