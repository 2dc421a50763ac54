// The tracer must keep up with the ring buffer, which it cannot do while it is throttled itself.
#pragma once

#include "node/cgroup/cgroups.hpp"

namespace ts {

// Returns a warning if this process's cgroup, or one above it, allows less than one CPU.
std::optional<std::string> own_limit_warning(const CpuMount& mount);

} // namespace ts
