// A group's histograms, drawn with text and set side by side where they fit.
#pragma once

#include "analysis/summary/summary.hpp"

#include <functional>

namespace ts {

enum class HistogramKind : std::uint8_t { stall, freeze, exhausted, use, runnable, grant };

// In the order of HistogramKind.
const std::vector<std::string>& histogram_names();

struct Drawing {
    std::string title;
    const Buckets* buckets;
    std::function<std::string(std::size_t)> label;
};
Drawing drawing_of(HistogramKind kind, const GroupSummary& group);

// Leaves out those with nothing in them. Each row of histograms follows a blank line.
std::string histograms_text(const GroupSummary& group, const std::vector<HistogramKind>& kinds,
                            std::size_t width);

} // namespace ts
