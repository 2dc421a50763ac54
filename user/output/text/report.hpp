// The text of `report`. For each group it gives the verdict, the advice and then the measurements.
#pragma once

#include "advice/recommendation.hpp"
#include "analysis/timeline/stall_detail.hpp"
#include "output/common/view_options.hpp"

namespace ts {

// `unmatched` has a sentence for each selector that matched nothing.
std::string report_text(const Summary& total, const ViewOptions& view,
                        const Assessments& assessments = {},
                        const std::vector<std::string>& unmatched = {});

// Returns the sentence that a report has if it has no groups.
std::string no_groups_sentence(const std::vector<std::string>& unmatched);

// Returns the text of `report --stall`.
std::string stall_detail_text(const StallDetail& detail, const ViewOptions& view);

} // namespace ts
