#include "advice/ranking.hpp"

#include "analysis/summary/verdict.hpp"

#include <algorithm>

namespace ts {

std::vector<const GroupSummary*> trouble_first(const Summary& summary) {
    std::vector<const GroupSummary*> groups;
    groups.reserve(summary.groups.size());
    for (const GroupSummary& group : summary.groups)
        groups.push_back(&group);
    std::stable_partition(groups.begin(), groups.end(), [&](const GroupSummary* group) {
        return is_trouble(verdict_of(*group, summary.complete()));
    });
    return groups;
}

std::size_t count_in_trouble(const Summary& summary) {
    return static_cast<std::size_t>(
        std::ranges::count_if(summary.groups, [&](const GroupSummary& group) {
            return is_trouble(verdict_of(group, summary.complete()));
        }));
}

std::vector<const GroupSummary*> groups_to_explain(const Summary& summary,
                                                   std::optional<std::size_t> top) {
    // If there are more groups than this, only those in trouble are explained.
    constexpr std::size_t few = 3;
    std::vector<const GroupSummary*> groups = trouble_first(summary);
    const std::size_t by_default =
        groups.size() <= few ? few : std::min(count_in_trouble(summary), few);
    groups.resize(std::min(groups.size(), top.value_or(by_default)));
    return groups;
}

} // namespace ts
