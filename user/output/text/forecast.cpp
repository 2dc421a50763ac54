#include "output/text/forecast.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/common/config_snippets.hpp"
#include "output/common/forecast_wording.hpp"

namespace ts {
namespace {

std::string answer_text(const Answer& answer, const Forecast& forecast, const Style& style) {
    std::string text =
        wrap(answer_sentence(answer, forecast), style.width, answer.met ? "  → " : "  ✗ ");
    for (const Paste& paste : fitting(pastes_for(answer, forecast.replay.setting)))
        text += format("      {:<12}{}\n", paste.platform, paste.text);
    return text;
}

} // namespace

std::string forecast_heading(const Forecast& forecast, const Style& style) {
    const Setting& setting = forecast.replay.setting;
    return paint(printable(forecast.recorded.info.identity.name), colour::bold, style) +
           format(": limit {}, {}, {} recorded\n\n", show_limit(setting.limit),
                  show_count(setting.threads, "thread"), show_duration(forecast.recorded.present));
}

std::string forecast_text(const Forecast& forecast, const Style& style) {
    std::string text;
    if (!forecast.answers.empty()) {
        text += format("  Predicted, for the goal {}:\n", printable(forecast.goal));
        for (const Answer& answer : forecast.answers)
            text += answer_text(answer, forecast, style);
        text += "\n";
    }
    text += table_text(forecast_rows(forecast), "lrrrrrrrr", "  ") + "\n";
    const std::string check = wrap(check_sentence(forecast), style.width, "  ");
    text += forecast.replay_is_close ? check : paint(check, colour::yellow, style);
    for (const std::string& note : notes_of(forecast))
        text += wrap(note, style.width, "  · ");
    return text;
}

} // namespace ts
