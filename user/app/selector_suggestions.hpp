// What to say about a selector that has matched nothing.
#pragma once

#include "domain/selector.hpp"

namespace ts {

// Names the closest among the groups that there were.
std::string unmatched_text(const Selector& selector, const std::vector<Identity>& seen);

} // namespace ts
