#pragma once

#include "analysis/summary/summary.hpp"
#include "output/common/view_options.hpp"

namespace ts {

// Returns the text of `report --against`.
std::string comparison_text(const Summary& before, const Summary& after, const ViewOptions& view);

} // namespace ts
