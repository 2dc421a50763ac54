// A pod whose only container has the same limit is one row. So is a container that crun has limited
// twice. Both limits can still throttle, each by its own timer, so the row must cover both.
#pragma once

#include "event.hpp"

#include <map>

namespace ts {

struct MergeCandidate {
    GroupId id;
    const Identity* identity;
    Limit limit;
};

// Groups that could fold together have the same key. It is empty for one that never folds.
std::string_view pod_key_of(const Identity& identity);

bool has_limit_below(const MergeCandidate& group, const std::vector<MergeCandidate>& family);

// For each group that is shown in another's row, that other. All are of one family.
std::map<GroupId, GroupId> merges_among(const std::vector<MergeCandidate>& family);

} // namespace ts
