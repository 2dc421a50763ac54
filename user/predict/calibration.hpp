// A Calibration fits the model to the trace, for what the model leaves out. It has only two numbers
// that are fitted, and both have narrow bounds.
#pragma once

#include "predict/forecast.hpp"

#include <functional>

namespace ts {

struct Calibration {
    // Real threads spin and wake up on timers, so they waste a little of each quota.
    double work_scale = 1;
    // Few programs serve their queue in order. This is the Scoring's `disorder`.
    double disorder = 0;
    // These are the errors that remain, as the recorded figure divided by the replayed one.
    double stall_error = 1;
    double latency_error = 1;
    bool is_close = false;
};

// `replay` simulates the recorded settings with a calibration.
Calibration calibrate(const GroupSummary& recorded, bool has_requests,
                      const std::function<GroupSummary(const Calibration&)>& replay);

// Returns 0 for a perfect replay of a trace with requests, and more for a worse one.
double replay_misfit(const GroupSummary& recorded, const GroupSummary& replayed);

} // namespace ts
