#pragma once

#include "analysis/detect/listener.hpp"
#include "analysis/summary/summary.hpp"
#include "simulator/setup.hpp"

namespace ts {

// A Scoring says how the jobs of a simulation count in its `latency_stats`.
struct Scoring {
    std::string_view source = "model";
    // Each job counts in proportion to its CPU time. Otherwise, a thread that wakes up a thousand
    // times for nothing would hide the delay of the real work.
    bool weighs_by_cpu_time = false;
    double latency_scale = 1;
    // This stands for a queue that is not served in order, and for replies that are sent together.
    // Each job's wait for a thread is multiplied by a factor, whose mean is 1 plus this. This is
    // also the standard deviation of the factor's logarithm.
    double disorder = 0;
};

// Runs the simulator and analyses its events in the same way as a trace's. Each group that had jobs
// gets its `latency_stats`. `extra_sink` also receives the events, and `extra_listener` also
// receives the results.
Summary run_simulation(const simulator::Setup& setup, EventSink* extra_sink = nullptr,
                       Listener* extra_listener = nullptr, const Scoring& scoring = {});

// Adds to `total` another simulation of the same groups, as if it had been repeated `weight` times.
void add_simulation(Summary& total, Summary more, std::uint64_t weight);

} // namespace ts
