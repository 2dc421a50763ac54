// The text of `whatif`, and of the predictions in a report.
#pragma once

#include "output/text/style.hpp"
#include "predict/forecast.hpp"

namespace ts {

std::string forecast_heading(const Forecast& forecast, const ViewOptions& view);

// Returns the results of the goal search, the table of predictions, and the caveats.
std::string forecast_text(const Forecast& forecast, const ViewOptions& view);

} // namespace ts
