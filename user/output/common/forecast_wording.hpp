// A forecast in sentences, for every output. The names in the sentences have been made printable.
#pragma once

#include "output/common/labels.hpp"
#include "predict/forecast.hpp"

namespace ts {

// Returns how a setting differs from the recorded one, as in `limit 1800m, 4 threads`.
std::string format_change(const Setting& setting, const Setting& recorded);

// Returns a heading, and rows for the trace, for its replay and for each prediction.
std::vector<Row> forecast_rows(const Forecast& forecast);

constexpr const char* forecast_legend =
    "In the table, 'throttled' is a share of the periods, and 'delay' is the time that work took "
    "beyond its own CPU time.";

// Returns how close the replay is to the trace.
std::string check_sentence(const Forecast& forecast);
std::string caveat_sentence(Caveat caveat);
std::vector<std::string> effect_sentences(const Prediction& prediction);
std::string goal_sentence(const GoalResult& result, const Forecast& forecast);

// Returns the side effects of all the predictions, without repeats, and then the caveats.
std::vector<std::string> notes_of(const Forecast& forecast);

} // namespace ts
