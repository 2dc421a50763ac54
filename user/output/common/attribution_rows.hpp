// Which threads and cgroups used the CPU or waited for it, in the words that every output uses.
#pragma once

#include "analysis/summary/attribution.hpp"
#include "output/common/labels.hpp"

namespace ts {

// Returns a heading, and a row for each of the first ten threads.
std::vector<Row> thread_rows(const std::vector<ThreadGroup>& threads, bool measures_waits);

// Returns the few thread names with the most of `measure`, as in `2 'gc' threads ran 1.2 s (95%)`.
// `whole` follows the first percentage, and says what it is a share of.
std::vector<std::string> largest_thread_groups(const Attribution& attribution,
                                               Duration ThreadTimes::*measure,
                                               std::string_view verb, std::string_view whole);

constexpr std::string_view root_cgroup_name = "the kernel and the root cgroup";

// Returns the name of a child cgroup or a neighbour. JSON has this name too.
std::string cgroup_name(GroupId id, const CgroupTimes::Entry& cgroup);

} // namespace ts
