// If a pod's only container has the same limit as the pod, the two are merged into one row. So are
// the two cgroups on which crun sets a container's limit. Each limit has its own timer and can
// still throttle, so the row must cover both.
#pragma once

#include "event.hpp"

#include <map>

namespace ts {

struct MergeCandidate {
    GroupId id;
    const Identity* identity;
    Limit limit;
};

// Returns a key that is equal for groups that could be merged. It is empty for a group that is
// never merged.
std::string_view pod_key_of(const Identity& identity);

bool has_limit_below(const MergeCandidate& group, const std::vector<MergeCandidate>& pod);

// Returns, for each group that is merged, the group that it is merged into. All the candidates must
// have the same pod key.
std::map<GroupId, GroupId> merges_among(const std::vector<MergeCandidate>& pod);

} // namespace ts
