// Reads the files of a cgroup. They are read through an open directory descriptor, because a cgroup
// can be removed at any time and its path can be reused.
#pragma once

#include "base/file.hpp"
#include "domain/cpu_stat.hpp"
#include "node/cgroup/cgroups.hpp"

#include <functional>

namespace ts {

// Visits the cgroup `top` and its descendants, parents first. The visitor returns whether to visit
// the children of the cgroup that it was given.
using CgroupVisitor = std::function<bool(const Cgroup& cgroup, const Fd& directory)>;
void walk_cgroups(const CpuMount& mount, const std::string& top, const CgroupVisitor& visit);

// Returns nothing if the cpu controller is not enabled for the cgroup.
std::optional<Limit> read_limit(const Fd& directory, int version);
// Does the same, but saves the time for reading the burst.
std::optional<Limit> read_quota(const Fd& directory, int version);
std::optional<std::uint32_t> read_weight(const Fd& directory, int version);
// Returns the process ids in ascending order. A process outside this PID namespace has the id 0.
std::vector<std::uint32_t> read_processes(const Fd& directory);

// Returns nothing if the cgroup was removed, even if a new cgroup has the same path.
std::optional<CpuStat> read_counters(const CpuMount& mount, const Cgroup& cgroup);

} // namespace ts
