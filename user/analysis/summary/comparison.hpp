// This pairs the groups of two summaries, to compare before and after.
#pragma once

#include "analysis/summary/summary.hpp"

namespace ts {

struct CombinedGroup {
    // This is the sum of a workload's replicas, including the time for which they were present.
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

// Returns the name that a pod shares with its replicas and replacements, such as
// `shop/checkout/app`. It is empty if the workload is unknown.
std::string workload_of(const Identity& identity);
std::string workload_or_name(const Identity& identity);

// Adds the groups up. The result has the limit and names of the group that was present longest.
CombinedGroup merge_groups(const std::vector<const GroupSummary*>& groups);

// Returns pairs that hold every group once. Pairs with both sides come first, and among those the
// most stalled come first.
std::vector<GroupPair> pair_groups(const Summary& before, const Summary& after);

enum class Trend : std::uint8_t { better, same, worse };

// Compares two figures of which less is better. Two runs with the same settings can differ by a
// quarter, so a smaller change counts as none.
Trend trend_of(double before, double after);

// Returns whether both sides stalled for less than 0.1% of the time. A few stalls more or less are
// then a matter of chance.
bool hardly_stalls(const GroupPair& pair);

// Compares the time stalled of a pair that has both sides.
Trend stall_change(const GroupPair& pair);

// Compares the latency p99 of the two sides. Returns nothing unless both have a latency.
std::optional<Trend> latency_change(const GroupPair& pair);

} // namespace ts
