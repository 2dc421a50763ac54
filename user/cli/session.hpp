// One live trace, from the options to its end: what every command that traces has in common.
#pragma once

#include "cli/options.hpp"

namespace ts {

struct Consumer {
    std::vector<EventSink*> sinks; // each gets the events of the selected groups
    bool uses_standard_output = false;
    // About ten times a second, and when there is `input`. False ends the trace.
    std::function<bool()> on_poll;
    int input = -1;
};

struct Ending {
    ExitStatus status = ExitStatus::done; // that the traced command calls for
    bool selector_unmet = false;
};

Ending trace_kernel(const TraceOptions& options, const Consumer& consumer);

} // namespace ts
