// Reading cgroups' files, through a held folder since paths get reused. A cgroup can go at any
// time.
#pragma once

#include "base/file.hpp"
#include "domain/cpu_stat.hpp"
#include "node/cgroup/cgroups.hpp"

#include <functional>

namespace ts {

// Visits that cgroup and those below it, parents first. The visitor says whether to go below each.
using CgroupVisitor = std::function<bool(const Cgroup& cgroup, const Fd& folder)>;
void walk_cgroups(const CpuMount& mount, const std::string& top, const CgroupVisitor& visit);

// Nothing if the cpu controller is not enabled for it.
std::optional<Limit> read_limit(const Fd& folder, int version);
std::optional<std::uint32_t> read_weight(const Fd& folder, int version);
// In order. One that this PID namespace cannot see is 0.
std::vector<std::uint32_t> read_processes(const Fd& folder);

// Nothing if that very cgroup has gone.
std::optional<CpuStat> read_counters(const CpuMount& mount, const Cgroup& cgroup);

} // namespace ts
