// Which groups of a summary deserve the reader's attention first.
#pragma once

#include "analysis/summary/summary.hpp"

namespace ts {

// Returns all the groups. Those whose verdict is trouble come first.
std::vector<const GroupSummary*> trouble_first(const Summary& summary);

std::size_t count_in_trouble(const Summary& summary);

// Returns the groups that a report explains, in order. `top` is the user's --top.
std::vector<const GroupSummary*> groups_to_explain(const Summary& summary,
                                                   std::optional<std::size_t> top);

} // namespace ts
