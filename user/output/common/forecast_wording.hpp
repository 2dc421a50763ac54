// A forecast in sentences, for every output. Names in them have been made printable.
#pragma once

#include "output/text/table.hpp"
#include "predict/forecast.hpp"

namespace ts {

std::string_view name_of(Lever lever);
std::string_view name_of(Doubt doubt);

// How it differs from what was recorded: `limit 1800m, 4 threads`.
std::string show_change(const Setting& setting, const Setting& recorded);

// A heading, what was recorded, its replay, and then each prediction.
std::vector<Row> forecast_rows(const Forecast& forecast);

std::string check_sentence(const Forecast& forecast);
std::string doubt_sentence(Doubt doubt);
std::vector<std::string> effect_sentences(const Prediction& prediction);
std::string answer_sentence(const Answer& answer, const Forecast& forecast);

// Those of every prediction, each once, and then the doubts.
std::vector<std::string> notes_of(const Forecast& forecast);

} // namespace ts
