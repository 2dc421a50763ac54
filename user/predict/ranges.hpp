// These functions combine the results of several replays into ranges.
#pragma once

#include "predict/forecast.hpp"

namespace ts {

// Returns ranges that hold only the prediction's own result.
Ranges range_of(const Prediction& prediction);

void widen(Ranges& range, const Ranges& other);

} // namespace ts
