// The text of `live`.
#pragma once

#include "analysis/summary/summary.hpp"
#include "output/common/view_options.hpp"

namespace ts {

std::string interval_text(const Summary& interval, const ViewOptions& view);
std::string total_text(const Summary& total, const ViewOptions& view);

} // namespace ts
