// What `limits` shows, worked out from the cgroups' files.
#pragma once

#include "domain/cpu_stat.hpp"
#include "domain/k8s_resources.hpp"
#include "domain/selector.hpp"

namespace ts {

struct LimitRow {
    CgroupReading cgroup;
    std::size_t depth = 0; // how many of the rows are above it
    // What its weight stands for: two, if the runtime's formula cannot be told; none, if nothing.
    std::vector<Range> request = {};
    std::optional<CgroupReading> tighter = {}; // the tightest limit above, if that is below its own
    std::optional<CpuStat> counters = {};      // over the interval
    std::vector<LimitRow> merged_limits = {};  // see folding.hpp
};

// Returns the usage as a share of the limit. With no limit, it is a share of one CPU.
double share_of_limit(const Limit& limit, const CpuStat& change);

struct LimitTree {
    Host host;
    Duration interval{};
    bool sees_whole_node = true;
    std::vector<LimitRow> rows; // each before those below it

    // Of the whole node, whatever is selected. Nested limits count once.
    std::int64_t limit_millicores = 0;
    Range request_millicores;
    std::size_t pods = 0;
    std::size_t pods_without_limit = 0;
};

// `cgroups` are all that there are, each before those below it. The counters are left to the
// caller.
LimitTree limit_tree(const std::vector<CgroupReading>& cgroups, const Selection& selection,
                     Host host);

// Unless its vendor has the fix, it throws away unused slices and so throttles below the quota.
bool may_expire_slices(std::string_view kernel);

} // namespace ts
