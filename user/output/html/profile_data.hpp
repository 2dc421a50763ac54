// The data of the page's flame graph. assets/data.d.ts describes it.
#pragma once

#include "output/json/helpers.hpp"

namespace ts {

// Returns how many boxes each of these groups may have, so that the page stays small.
std::size_t boxes_per_group(const std::vector<const GroupSummary*>& groups);

// The group must have a profile. If that has more nodes than `max_boxes`, the samples of the
// smallest ones count for their callers.
json::Json flame_graph_json(const GroupSummary& group, const Summary& summary,
                            std::size_t max_boxes);

} // namespace ts
