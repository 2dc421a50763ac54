// One live trace, from the options to its end. Every command that traces the kernel uses this.
#pragma once

#include "app/options.hpp"

#include <functional>

namespace ts {

namespace sizing {
class Meters;
}

// A consumer can call these functions while the trace runs.
struct SessionControls {
    std::function<void()> schedule_snapshot;
    std::function<std::optional<Duration>()> probe_time;
};

struct Consumer {
    std::vector<EventSink*> sinks; // Each sink gets the events of the selected groups.
    bool uses_standard_output = false;
    // It is called about ten times a second, and when `input` is readable. False ends the trace.
    std::function<bool()> on_poll;
    int input = -1;
    SessionControls* controls = nullptr; // The session fills it in.
    // These need the option `logs_runs`. The meters get the runs, and the containers with no limit.
    sizing::Meters* meters = nullptr;
    std::function<void(std::uint64_t)> on_lost_runs = {};
};

struct RunResult {
    ExitStatus status = ExitStatus::done;    // It says whether the traced command failed.
    std::vector<std::string> unmatched = {}; // Each selector that matched nothing has a sentence.
};

RunResult trace_kernel(const SourceOptions& options, const Consumer& consumer);

} // namespace ts
