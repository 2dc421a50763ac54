// The text of `report`: for each group the answer, and then what it rests on.
#pragma once

#include "analysis/close_up.hpp"
#include "view/live_text.hpp"

namespace ts {

// Of the style, `top`, `per_thread` and `histograms` are used.
std::string report_text(const Summary& total, const LiveStyle& style);

std::string close_up_text(const CloseUp& close_up, const Style& style);

} // namespace ts
