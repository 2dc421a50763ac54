// Generates jobs from the description of a workload.
#pragma once

#include "simulator/setup.hpp"

namespace ts::simulator {

enum class Arrivals : std::uint8_t { even, poisson };

struct Workload {
    double rate = 30; // The rate is in requests per second.
    Duration work = std::chrono::milliseconds(12);
    std::uint32_t batch_size = 1;
    Arrivals arrivals = Arrivals::even;
    std::uint64_t seed = 1;
};

// Returns the jobs between `start` and `end`. The first batch arrives at `start`. Evenly spaced
// batches drift by `drift` over the whole time, as a client's clock drifts against a node's clock,
// so that they arrive in every part of a period.
std::vector<Job> generate_jobs(const Workload& workload, Time start, Time end, Duration drift);

} // namespace ts::simulator
