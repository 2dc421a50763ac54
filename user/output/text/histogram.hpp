#pragma once

#include "analysis/summary/summary.hpp"
#include "output/common/view_options.hpp"

namespace ts {

// Draws a group's histograms, side by side where they fit, and leaves out those that are empty.
// A blank line comes before each row of histograms.
std::string histograms_text(const GroupSummary& group, const std::vector<HistogramKind>& kinds,
                            std::size_t width);

} // namespace ts
