// The text of `whatif`, and of the predictions in a report.
#pragma once

#include "output/text/style.hpp"
#include "predict/forecast.hpp"

namespace ts {

std::string forecast_heading(const Forecast& forecast, const Style& style);

// The answers to its goal, its table, and how far to trust them.
std::string forecast_text(const Forecast& forecast, const Style& style);

} // namespace ts
