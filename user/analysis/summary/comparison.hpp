// The groups of two summaries, paired as before and after.
#pragma once

#include "analysis/summary/summary.hpp"

namespace ts {

struct CombinedGroup {
    // Replicas of a workload are added up, and so is the time that they were present for.
    GroupSummary merged;
    std::size_t groups = 0;
};

struct GroupPair {
    enum class By : std::uint8_t { workload, name, path, sole_group, nothing };

    std::string name;
    By by = By::nothing;
    std::optional<CombinedGroup> before;
    std::optional<CombinedGroup> after;
};

// `shop/checkout/app`: what the replicas and successors of a pod share. Empty if that is unknown.
std::string workload_of(const Identity& identity);
std::string workload_or_name(const Identity& identity);

// Takes the limit and names of the one that was present longest.
CombinedGroup merge_groups(const std::vector<const GroupSummary*>& groups);

// Every group is in one pair. Those with both sides come first, and the most stalled first.
std::vector<GroupPair> pair_groups(const Summary& before, const Summary& after);

} // namespace ts
