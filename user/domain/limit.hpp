// This file holds the kernel's rules for a valid limit.
#pragma once

#include "event.hpp"

namespace ts {

constexpr Duration min_quota = std::chrono::milliseconds(1);
constexpr Duration max_period = std::chrono::seconds(1);
constexpr Duration default_period = std::chrono::milliseconds(100);

// Returns the limit, or throws a usage Error if the kernel would reject it.
Limit make_limit(std::int64_t millicores, Duration period, Duration burst);

} // namespace ts
