// The text of `live`.
#pragma once

#include "output/text/histogram.hpp"
#include "output/text/style.hpp"

namespace ts {

struct LiveStyle : Style {
    std::optional<std::size_t> top;
    std::optional<std::vector<HistogramKind>> histograms;
    bool per_cpu = false;
    bool per_thread = false;
};

std::string interval_text(const Summary& interval, const LiveStyle& style);
std::string total_text(const Summary& total, const LiveStyle& style);

// Adds how the command ended, and what is less exact or lost.
std::string with_footnotes(std::string text, const Summary& total, const Style& style);

} // namespace ts
