// The text of `live`.
#pragma once

#include "view/histogram_text.hpp"

namespace ts {

struct LiveStyle {
    std::optional<std::size_t> top;
    std::optional<std::vector<HistogramKind>> histograms;
    bool per_cpu = false;
    bool colour = false;
    std::size_t width = 100;
};

std::string interval_text(const Summary& interval, const LiveStyle& style);
std::string total_text(const Summary& total, const LiveStyle& style);

} // namespace ts
