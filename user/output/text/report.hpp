// The text of `report`. For each group it gives the verdict, the advice and then the measurements.
#pragma once

#include "advice/recommendation.hpp"
#include "analysis/timeline/stall_detail.hpp"
#include "output/common/view_options.hpp"

namespace ts {

std::string report_text(const Summary& total, const ViewOptions& view,
                        const Assessments& assessments = {});

// Returns the text of `report --stall`.
std::string stall_detail_text(const StallDetail& detail, const ViewOptions& view);

} // namespace ts
