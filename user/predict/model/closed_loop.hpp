// This finds out whether the clients wait for each reply before they send their next request. Such
// clients send less when the group stalls, and more when it has a higher limit.
#pragma once

#include "predict/demand/activity.hpp"

namespace ts {

struct ClosedLoop {
    std::uint32_t clients = 0;
    // This has, for each request, the time since its client got the previous reply.
    std::vector<Duration> gaps;
};

// Returns nothing if the requests arrive at their own times, or if that makes no difference.
std::optional<ClosedLoop> find_closed_loop(const std::vector<ServedRequest>& requests);

} // namespace ts
