#pragma once

#include "analysis/detect/listener.hpp"
#include "analysis/summary/summary.hpp"
#include "simulator/setup.hpp"

namespace ts {

// Runs the simulator and analyses its events in the same way as a trace's. Each group that had jobs
// gets its `latency_stats`. `extra_sink` also receives the events, and `extra_listener` also
// receives the results.
Summary run_simulation(const simulator::Setup& setup, EventSink* extra_sink = nullptr,
                       Listener* extra_listener = nullptr);

} // namespace ts
