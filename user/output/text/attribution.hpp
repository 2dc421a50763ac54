// Spenders, waiters, members and rivals, as text.
#pragma once

#include "analysis/summary/attribution.hpp"
#include "output/text/table.hpp"

namespace ts {

// A heading, and the first ten.
std::vector<Row> thread_rows(const std::vector<ThreadGroup>& threads, bool sees_waits);

// A table of the busiest threads, after a blank line.
std::string threads_text(const Attribution& attribution, bool sees_waits);

// The largest few, as `gc ×2 95%`, by thread name and with their share of `measure`.
std::vector<std::string> largest_thread_groups(const Attribution& attribution,
                                               Duration ThreadTimes::*measure);

std::string name_of(GroupId id, const CgroupTimes::Entry& cgroup);

} // namespace ts
