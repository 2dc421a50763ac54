#include "analysis/summary/comparison.hpp"

#include "base/format.hpp"
#include "base/units.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace ts {
namespace {

using Groups = std::vector<const GroupSummary*>;

std::string key_of(const Identity& identity, GroupPair::By by) {
    if (by == GroupPair::By::workload)
        return workload_of(identity);
    return by == GroupPair::By::name ? identity.name : identity.path;
}

double stalled_share(const std::optional<CombinedGroup>& side) {
    return side ? ratio(side->merged.stats.stalls.total, side->merged.observed) : 0;
}

double worst_share(const GroupPair& pair) {
    return std::max(stalled_share(pair.before), stalled_share(pair.after));
}

void pair_by(GroupPair::By by, std::array<Groups, 2>& unpaired, std::vector<GroupPair>& pairs) {
    std::map<std::string, std::array<Groups, 2>> by_key;
    for (const std::size_t side : {0U, 1U}) {
        for (const GroupSummary* group : std::exchange(unpaired[side], {}))
            by_key[key_of(group->info.identity, by)][side].push_back(group);
    }
    for (const auto& [key, sides] : by_key) {
        if (!key.empty() && !sides[0].empty() && !sides[1].empty()) {
            pairs.push_back({key, by, merge_groups(sides[0]), merge_groups(sides[1])});
            continue;
        }
        for (const std::size_t side : {0U, 1U})
            std::ranges::copy(sides[side], std::back_inserter(unpaired[side]));
    }
}

} // namespace

std::string workload_of(const Identity& identity) {
    if (identity.label("workload").empty())
        return {};
    std::vector<std::string> parts;
    for (const char* key : {"namespace", "workload", "container"}) {
        if (!identity.label(key).empty())
            parts.emplace_back(identity.label(key));
    }
    return join(parts, "/");
}

std::string workload_or_name(const Identity& identity) {
    const std::string workload = workload_of(identity);
    return workload.empty() ? identity.name : workload;
}

CombinedGroup merge_groups(const Groups& groups) {
    CombinedGroup side{{}, groups.size()};
    side.merged.info = std::ranges::max(groups, {}, &GroupSummary::observed)->info;
    side.merged.removed = std::ranges::all_of(groups, &GroupSummary::removed);
    for (const GroupSummary* group : groups) {
        side.merged.observed += group->observed;
        side.merged.stats.merge(group->stats);
    }
    // Merging took the groups for successive parts of one group's time, which they are not.
    side.merged.stats.before_limit_change.reset();
    side.merged.has_other_limits = std::ranges::any_of(groups, [&](const GroupSummary* group) {
        return group->info.limit != side.merged.info.limit || group->had_other_limits();
    });
    return side;
}

std::vector<GroupPair> pair_groups(const Summary& before, const Summary& after) {
    std::array<Groups, 2> unpaired;
    for (const GroupSummary& group : before.groups)
        unpaired[0].push_back(&group);
    for (const GroupSummary& group : after.groups)
        unpaired[1].push_back(&group);

    std::vector<GroupPair> pairs;
    for (const GroupPair::By by :
         {GroupPair::By::workload, GroupPair::By::name, GroupPair::By::path})
        pair_by(by, unpaired, pairs);
    // Two runs of --limit, or of an unnamed container, have no name or path in common.
    if (pairs.empty() && before.groups.size() == 1 && after.groups.size() == 1)
        return {{after.groups[0].info.identity.name, GroupPair::By::sole_group,
                 merge_groups(unpaired[0]), merge_groups(unpaired[1])}};
    for (const GroupSummary* group : unpaired[0])
        pairs.push_back(
            {group->info.identity.name, GroupPair::By::nothing, merge_groups({group}), {}});
    for (const GroupSummary* group : unpaired[1])
        pairs.push_back(
            {group->info.identity.name, GroupPair::By::nothing, {}, merge_groups({group})});
    std::ranges::stable_sort(pairs, std::greater(), [](const GroupPair& pair) {
        return std::pair(pair.by != GroupPair::By::nothing, worst_share(pair));
    });
    return pairs;
}

Trend trend_of(double before, double after) {
    constexpr double noise = 1.25;
    return after > noise * before   ? Trend::worse
           : before > noise * after ? Trend::better
                                    : Trend::same;
}

bool hardly_stalls(const GroupPair& pair) {
    return worst_share(pair) < 0.001;
}

Trend stall_change(const GroupPair& pair) {
    if (hardly_stalls(pair))
        return Trend::same;
    return trend_of(stalled_share(pair.before), stalled_share(pair.after));
}

std::optional<Trend> latency_change(const GroupPair& pair) {
    if (!pair.before || !pair.after || !pair.before->merged.stats.requests.has_latency() ||
        !pair.after->merged.stats.requests.has_latency())
        return std::nullopt;
    const Duration before = pair.before->merged.stats.requests.latency.time_at(99);
    const Duration after = pair.after->merged.stats.requests.latency.time_at(99);
    if (std::chrono::abs(after - before) <= std::chrono::milliseconds(1))
        return Trend::same;
    return trend_of(static_cast<double>(before.count()), static_cast<double>(after.count()));
}

} // namespace ts
