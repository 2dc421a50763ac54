// The least change of each kind that meets a goal.
#pragma once

#include "predict/predictor.hpp"

#include <functional>

namespace ts {

using Goal = std::function<bool(const Prediction&)>;

// Each lever is tried by itself, on top of `base`. One that `base` sets is left alone.
std::vector<GoalResult> search_parameters(const Goal& goal, const Predictor& predictor,
                                          const Change& base);

} // namespace ts
