// --goal, for the commands that predict.
#pragma once

#include "cli/parser/command.hpp"
#include "output/common/condition.hpp"
#include "predict/predictor.hpp"

namespace ts {

Option goal_option(std::vector<Condition>& goals, const std::string& help);

// Adds the answers for all of the goals together.
void solve_goals(const std::vector<Condition>& goals, const Predictor& predictor,
                 const Change& base, Forecast& forecast);

} // namespace ts
