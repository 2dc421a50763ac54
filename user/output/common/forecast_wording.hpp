// A forecast in sentences, for every output. Names in them have been made printable.
#pragma once

#include "output/text/table.hpp"
#include "predict/forecast.hpp"

namespace ts {

std::string_view name_of(Parameter parameter);
std::string_view name_of(Caveat caveat);

// How it differs from what was recorded: `limit 1800m, 4 threads`.
std::string format_change(const Setting& setting, const Setting& recorded);

// A heading, what was recorded, its replay, and then each prediction.
std::vector<Row> forecast_rows(const Forecast& forecast);

std::string check_sentence(const Forecast& forecast);
std::string caveat_sentence(Caveat caveat);
std::vector<std::string> effect_sentences(const Prediction& prediction);
std::string goal_sentence(const GoalResult& result, const Forecast& forecast);

// Those of every prediction, each once, and then the doubts.
std::vector<std::string> notes_of(const Forecast& forecast);

} // namespace ts
