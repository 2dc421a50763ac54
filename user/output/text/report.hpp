// The text of `report`: for each group the answer, and then what it rests on.
#pragma once

#include "analysis/timeline/stall_detail.hpp"
#include "output/text/live.hpp"
#include "predict/forecast.hpp"

namespace ts {

// Of the style, `top`, `per_thread` and `histograms` are used.
std::string report_text(const Summary& total, const LiveStyle& style,
                        const Forecasts& forecasts = {});

// Those that a report explains, in its order.
std::vector<const GroupSummary*> groups_to_explain(const Summary& total,
                                                   std::optional<std::size_t> top);

std::string stall_detail_text(const StallDetail& detail, const Style& style);

} // namespace ts
