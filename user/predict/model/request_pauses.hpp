// This works out how long each request waited for something other than a CPU, such as a database.
#pragma once

#include "predict/model/request_costs.hpp"

namespace ts {

// Returns a pause for each request. `pool` is the number of threads that can work at once.
std::vector<Duration> request_pauses(const Activity& activity, const RequestCosts& costs,
                                     std::uint32_t pool);

} // namespace ts
