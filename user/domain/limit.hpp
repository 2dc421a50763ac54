// Limits as the kernel takes them.
#pragma once

#include "event.hpp"

namespace ts {

constexpr Duration min_quota = std::chrono::milliseconds(1);
constexpr Duration max_period = std::chrono::seconds(1);
constexpr Duration default_period = std::chrono::milliseconds(100);

// Throws a usage Error for one that the kernel would refuse.
Limit make_limit(std::int64_t millicores, Duration period, Duration burst);

} // namespace ts
