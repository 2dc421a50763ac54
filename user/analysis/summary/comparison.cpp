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

std::string key_of(const Identity& identity, Pair::By by) {
    if (by == Pair::By::workload)
        return workload_of(identity);
    return by == Pair::By::name ? identity.name : identity.path;
}

double worst_share(const Pair& pair) {
    const auto share = [](const std::optional<Side>& side) {
        return side ? ratio(side->merged.figures.stalls.total, side->merged.present) : 0;
    };
    return std::max(share(pair.before), share(pair.after));
}

void pair_by(Pair::By by, std::array<Groups, 2>& unpaired, std::vector<Pair>& pairs) {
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

Side merge_groups(const Groups& groups) {
    Side side{{}, groups.size()};
    side.merged.info = std::ranges::max(groups, {}, &GroupSummary::present)->info;
    side.merged.removed = std::ranges::all_of(groups, &GroupSummary::removed);
    for (const GroupSummary* group : groups) {
        side.merged.present += group->present;
        side.merged.figures.merge(group->figures);
        if (group->info.limit != side.merged.info.limit)
            side.merged.figures.limit_changed = true;
    }
    return side;
}

std::vector<Pair> pair_groups(const Summary& before, const Summary& after) {
    std::array<Groups, 2> unpaired;
    for (const GroupSummary& group : before.groups)
        unpaired[0].push_back(&group);
    for (const GroupSummary& group : after.groups)
        unpaired[1].push_back(&group);

    std::vector<Pair> pairs;
    for (const Pair::By by : {Pair::By::workload, Pair::By::name, Pair::By::path})
        pair_by(by, unpaired, pairs);
    // Two runs of --limit, or of an unnamed container, have nothing else in common.
    if (pairs.empty() && before.groups.size() == 1 && after.groups.size() == 1)
        return {{after.groups[0].info.identity.name, Pair::By::sole_group,
                 merge_groups(unpaired[0]), merge_groups(unpaired[1])}};
    for (const GroupSummary* group : unpaired[0])
        pairs.push_back({group->info.identity.name, Pair::By::nothing, merge_groups({group}), {}});
    for (const GroupSummary* group : unpaired[1])
        pairs.push_back({group->info.identity.name, Pair::By::nothing, {}, merge_groups({group})});
    std::ranges::stable_sort(pairs, std::greater(), [](const Pair& pair) {
        return std::pair(pair.by != Pair::By::nothing, worst_share(pair));
    });
    return pairs;
}

} // namespace ts
