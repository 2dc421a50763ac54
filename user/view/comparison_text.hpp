// The text of `report --against`.
#pragma once

#include "analysis/comparison.hpp"

namespace ts {

std::string comparison_text(const Summary& before, const Summary& after,
                            const std::vector<Pair>& pairs, std::size_t top);

} // namespace ts
