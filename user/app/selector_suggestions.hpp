#pragma once

#include "domain/selector.hpp"

namespace ts {

// Returns the message for a selector that matched nothing. It suggests the closest names in `seen`.
std::string unmatched_text(const Selector& selector, const std::vector<Identity>& seen);
std::vector<std::string> unmatched_texts(const std::vector<Selector>& selectors,
                                         const std::vector<Identity>& seen);

} // namespace ts
