// Running a setup. The same one always gives the same events, of the kinds that a kernel gives.
#pragma once

#include "simulator/setup.hpp"

#include <functional>

namespace ts::simulator {

// A job that is done, or that is not when time ends.
struct JobResult {
    GroupId group = 0;
    Duration latency{}; // from its arrival
    Duration done{};
    Duration left{};
};

void simulate(const Setup& setup, EventSink& sink,
              const std::function<void(const JobResult&)>& served);

} // namespace ts::simulator
