#include "analysis/summary/sliding_window.hpp"

#include <algorithm>
#include <unordered_map>

namespace ts {

void SlidingWindow::add(const Summary& interval) {
    intervals_.push_back(interval);
    if (intervals_.size() > max_intervals_)
        intervals_.pop_front();
}

Summary SlidingWindow::merged() const {
    if (intervals_.empty())
        return {};
    Summary all = intervals_.back();
    std::unordered_map<GroupId, std::size_t> indexes;
    for (std::size_t i = 0; i < all.groups.size(); ++i)
        indexes[all.groups[i].info.id] = i;
    for (auto earlier = intervals_.rbegin() + 1; earlier != intervals_.rend(); ++earlier) {
        all.start = earlier->start;
        all.wall_start -= earlier->duration;
        all.duration += earlier->duration;
        all.lost += earlier->lost;
        add_caveats(all.host.caveats, earlier->host.caveats);
        for (const GroupSummary& group : earlier->groups) {
            const auto [index, is_new] = indexes.try_emplace(group.info.id, all.groups.size());
            if (is_new) {
                all.groups.push_back(group);
            } else {
                all.groups[index->second].observed += group.observed;
                all.groups[index->second].stats.merge(group.stats);
            }
        }
    }
    std::ranges::sort(all.groups, is_worse);
    return all;
}

} // namespace ts
