// This file holds the kernel's rules for a valid limit.
#pragma once

#include "event.hpp"

namespace ts {

constexpr Duration min_quota = std::chrono::milliseconds(1);
constexpr Duration max_period = std::chrono::seconds(1);
constexpr Duration default_period = std::chrono::milliseconds(100);

// Returns the limit, or throws a usage Error if the kernel would reject it.
Limit make_limit(std::int64_t millicores, Duration period, Duration burst);

// Returns how many CPUs the limit allows on average, or 0 if there is no limit.
double allowed_cpus(const Limit& limit);

// Returns the first two numbers of a kernel's release, or nothing if it does not begin with them.
std::optional<std::pair<int, int>> kernel_version(std::string_view kernel);

// Returns false if the kernel is known to be older than cpu.max.burst.
bool kernel_has_burst(std::string_view kernel);

} // namespace ts
