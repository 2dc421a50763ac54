// --goal, for the commands that predict.
#pragma once

#include "cli/command.hpp"
#include "predict/predictor.hpp"
#include "view/condition.hpp"

namespace ts {

Option goal_option(std::vector<Condition>& goals, const std::string& help);

// Adds the answers for all of the goals together.
void seek(const std::vector<Condition>& goals, const Predictor& predictor, const Change& base,
          Forecast& forecast);

} // namespace ts
