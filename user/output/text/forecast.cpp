#include "output/text/forecast.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/common/config_snippets.hpp"
#include "output/common/forecast_wording.hpp"
#include "output/text/table.hpp"

namespace ts {
namespace {

std::string goal_text(const GoalResult& result, const Forecast& forecast, const ViewOptions& view) {
    std::string text =
        wrap(goal_sentence(result, forecast), view.width, result.met ? "  → " : "  ✗ ");
    for (const ConfigSnippet& snippet :
         for_detected_platform(snippets_for(result, forecast.replay.setting)))
        text += format("      {:<12}{}\n", snippet.platform, snippet.text);
    return text;
}

} // namespace

std::string forecast_heading(const Forecast& forecast, const ViewOptions& view) {
    const Setting& setting = forecast.replay.setting;
    return paint(printable(forecast.recorded.info.identity.name), colour::bold, view) +
           format(": limit {}, {}, {} recorded\n\n", format_limit(setting.limit),
                  format_count(setting.threads, "thread"),
                  format_duration(forecast.recorded.observed));
}

std::string forecast_text(const Forecast& forecast, const ViewOptions& view) {
    std::string text;
    if (!forecast.goal_results.empty()) {
        text += format("  Predictions for the goal {}:\n", printable(forecast.goal));
        for (const GoalResult& result : forecast.goal_results)
            text += goal_text(result, forecast, view);
        text += "\n";
    }
    text += table_text(forecast_rows(forecast), "lrrrrrrrr", "  ") + "\n";
    text += wrap(forecast_legend, view.width, "  ");
    const std::string check = wrap(check_sentence(forecast), view.width, "  ");
    text += forecast.replay_is_close ? check : paint(check, colour::yellow, view);
    for (const std::string& note : notes_of(forecast))
        text += wrap(note, view.width, "  · ");
    return text;
}

} // namespace ts
