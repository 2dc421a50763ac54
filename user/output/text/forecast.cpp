#include "output/text/forecast.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/common/config_snippets.hpp"
#include "output/common/forecast_wording.hpp"
#include "output/text/sections.hpp"
#include "output/text/table.hpp"

namespace ts {
namespace {

std::string goal_results_text(const Forecast& forecast, const ViewOptions& view) {
    std::string text = format("  Predictions for the goal {}:\n", printable(forecast.goal));
    for (const GoalResult& result : forecast.goal_results) {
        text += wrap(goal_sentence(result, forecast), view.width,
                     result.is_reached() ? "  → " : "  ✗ ");
        if (result.is_reached())
            text += snippets_text(for_detected_platform(snippets_for(result.prediction, forecast)));
    }
    return text + "\n";
}

} // namespace

std::string forecast_text(const Forecast& forecast, const ViewOptions& view,
                          const std::vector<std::string>& notes_shown) {
    std::string text = table_text(forecast_rows(forecast), "lrrrrrrr", "  ") + "\n";
    text += wrap(forecast_legend(forecast), view.width, "  ");
    const std::string check = wrap(check_sentence(forecast), view.width, "  ");
    text += forecast.replay_is_close ? check : paint(check, colour::yellow, view);
    for (const std::string& note : notes_of(forecast)) {
        if (std::ranges::count(notes_shown, note) == 0)
            text += wrap(note, view.width, "  · ");
    }
    return text;
}

std::string whatif_text(const Assessment& assessment, const Summary& recorded,
                        const ViewOptions& view) {
    if (!assessment.forecast)
        return {};
    const Forecast& forecast = *assessment.forecast;
    const Setting& setting = forecast.replay.setting;
    std::string text = paint(printable(forecast.recorded.info.identity.name), colour::bold, view) +
                       format(": limit {}, {}, {} recorded\n\n", format_limit(setting.limit),
                              format_count(setting.threads, "thread"),
                              format_duration(forecast.recorded.observed));
    RecommendationText advice;
    if (assessment.recommendation) {
        advice = explain(forecast.recorded, recorded, &assessment).recommendation;
        text += recommendation_block(advice, view.width) + "\n";
    }
    if (advice.tables.empty() && !forecast.goal_results.empty())
        text += goal_results_text(forecast, view);
    return text + forecast_text(forecast, view, advice.notes);
}

} // namespace ts
