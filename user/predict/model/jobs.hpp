// A JobList is the work that the simulator gets, under one assumption about what the trace hides.
#pragma once

#include "simulator/setup.hpp"

namespace ts {

enum class Assumption : std::uint8_t {
    likely,
    even,        // The hidden work came as evenly as it can have.
    at_once,     // It came as early as it can have.
    clients_wait // Whatever sends the work stops during a stall, and never runs out of work.
};

struct JobList {
    std::vector<simulator::Job> jobs;
    simulator::Pacing pacing = simulator::Pacing::open_loop;
    bool are_requests = false;
    std::uint32_t clients = 0;
    std::uint32_t threads_per_job = 1;
    std::vector<simulator::Job> background = {};
};

} // namespace ts
