// The text of `whatif`, and of the predictions in a report.
#pragma once

#include "advice/recommendation.hpp"
#include "output/text/style.hpp"

namespace ts {

// Returns the table of predictions, the check, and the notes that have not been shown yet.
std::string forecast_text(const Forecast& forecast, const ViewOptions& view,
                          const std::vector<std::string>& notes_shown);

std::string whatif_text(const Assessment& assessment, const Summary& recorded,
                        const ViewOptions& view);

} // namespace ts
