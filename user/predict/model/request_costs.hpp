// This works out how much CPU time each request needed. The trace has the exact CPU time of each
// period, and the requests that were in progress during it.
#pragma once

#include "predict/model/packing.hpp"

namespace ts {

struct RequestCosts {
    std::vector<Duration> by_request;
    // These are the same, but those in a backlog vary as much as the others do.
    std::vector<Duration> with_spread;
    // This work was taken out of `with_spread`, because it came all at once.
    std::vector<simulator::Job> peaks;
    // This has, for each reading, the CPU time that no request can have used.
    std::vector<Duration> background;
    std::uint32_t threads_per_request = 1;
};

// A request uses CPU time only between being read and being answered, and not during a freeze.
// Within those bounds, each period's CPU time is divided so that the costs are as equal as they can
// be. That needs no knowledge of the order in which the program serves its requests.
RequestCosts request_costs(const Activity& activity, Duration tick);

} // namespace ts
