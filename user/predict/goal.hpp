// This searches for the smallest change that meets a goal.
#pragma once

#include "predict/predictor.hpp"
#include "query/condition.hpp"

namespace ts {

// Adds to the forecast the smallest limit, the smallest burst and the number of threads that meet
// all the goals. Each parameter is searched by itself, on top of `base`. A parameter that `base`
// sets is not searched.
void solve_goals(const std::vector<Condition>& goals, const Predictor& predictor,
                 const Change& base, Forecast& forecast);

} // namespace ts
