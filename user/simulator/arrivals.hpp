// A described workload, as jobs.
#pragma once

#include "simulator/setup.hpp"

namespace ts::simulator {

enum class Arrivals : std::uint8_t { even, poisson };

struct Workload {
    double rate = 30; // requests a second
    Duration work = std::chrono::milliseconds(12);
    std::uint32_t batch_size = 1;
    Arrivals arrivals = Arrivals::even;
    std::uint64_t seed = 1;
};

// The first clump comes at `start`. Even ones drift by `drift` over the whole time, as a client's
// clock does against a node's, so that they come to meet every part of a period.
std::vector<Job> jobs_of(const Workload& workload, Time start, Time end, Duration drift);

} // namespace ts::simulator
