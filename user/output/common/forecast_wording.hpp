// A forecast in sentences, for every output. The names in the sentences have been made printable.
#pragma once

#include "output/common/labels.hpp"
#include "predict/forecast.hpp"

namespace ts {

// Returns how a setting differs from the recorded one, as in `limit 1800m, 4 threads`.
std::string format_change(const Setting& setting, const Setting& recorded);

// Returns a heading, and rows for the trace, for its replay and for each prediction.
std::vector<Row> forecast_rows(const Forecast& forecast);

std::string forecast_legend(const Forecast& forecast);

// These return text such as `0.5–2.1%` or `80–120 ms`. The ends are rounded outwards.
std::string format_range(Bounds<double> share);
std::string format_range(Bounds<Duration> time);

// Returns what time and what work the predictions are based on.
std::string coverage_sentence(const Forecast& forecast);
// Returns how close the replay is to the trace.
std::string check_sentence(const Forecast& forecast);
std::string caveat_sentence(Caveat caveat);
std::vector<std::string> effect_sentences(const Prediction& prediction);
std::string goal_sentence(const GoalResult& result, const Forecast& forecast);

// Returns what the predictions cover, their side effects without repeats, and the caveats.
std::vector<std::string> notes_of(const Forecast& forecast);

} // namespace ts
