// Runs a simulation. The same setup always gives the same events, and they are of the same kinds as
// the events from a kernel.
#pragma once

#include "simulator/setup.hpp"

#include <functional>

namespace ts::simulator {

// A JobResult describes a job that has finished, or that is unfinished when the simulation ends.
struct JobResult {
    GroupId group = 0;
    Duration latency{}; // The latency counts from the job's arrival.
    Duration done{};
    Duration left{};
};

void simulate(const Setup& setup, EventSink& sink,
              const std::function<void(const JobResult&)>& on_job_result);

} // namespace ts::simulator
