// Runs a simulation. The same setup always gives the same events, and they are of the same kinds as
// the events from a kernel.
#pragma once

#include "simulator/job_queue.hpp"

#include <functional>

namespace ts::simulator {

// The traces that `simulate` saves have this in place of a host's name.
constexpr const char* host_name = "the simulator";

void simulate(const Setup& setup, EventSink& sink,
              const std::function<void(const JobResult&)>& on_job_result);

} // namespace ts::simulator
