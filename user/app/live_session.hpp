// One live trace, from the options to its end: what every command that traces has in common.
#pragma once

#include "cli/parser/common_options.hpp"

namespace ts {

// What a consumer may ask of the trace, while that runs.
struct Controls {
    std::function<void()> ask_for_snapshot;
    std::function<std::optional<Duration>()> probe_time;
};

struct Consumer {
    std::vector<EventSink*> sinks; // each gets the events of the selected groups
    bool uses_standard_output = false;
    // About ten times a second, and when there is `input`. False ends the trace.
    std::function<bool()> on_poll;
    int input = -1;
    Controls* controls = nullptr; // is filled in
};

struct RunResult {
    ExitStatus status = ExitStatus::done; // that the traced command calls for
    bool selector_unmatched = false;
};

RunResult trace_kernel(const SourceOptions& options, const Consumer& consumer);

} // namespace ts
