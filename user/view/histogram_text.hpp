// A group's histograms, drawn with text and set side by side where they fit.
#pragma once

#include "analysis/summary.hpp"

namespace ts {

enum class HistogramKind : std::uint8_t { stall, stop, dry, use, runnable, grant };

// In the order of HistogramKind.
const std::vector<std::string>& histogram_names();

// Leaves out those with nothing in them. Each row of histograms follows a blank line.
std::string histograms_text(const GroupSummary& group, const std::vector<HistogramKind>& kinds,
                            std::size_t width);

} // namespace ts
