#include "output/html/advice_data.hpp"

#include "base/text.hpp"
#include "base/units.hpp"
#include "output/common/forecast_wording.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;
using json::Json;

Json recommendation_json(const RecommendationText& recommendation) {
    Json steps = Json::array();
    for (const RecommendationText::Step& step : recommendation.steps) {
        Json snippets = Json::array();
        for (const ConfigSnippet& snippet : step.snippets)
            snippets.push_back(Json::array({snippet.label, snippet.text}));
        steps.push_back({{"text", step.sentence}, {"snippets", std::move(snippets)}});
    }
    Json json;
    json["steps"] = std::move(steps);
    json["tables"] = recommendation.tables;
    json["notes"] = json["tableNotes"] = Json::array();
    for (const std::string& note : recommendation.notes)
        json[note.starts_with('*') ? "tableNotes" : "notes"].push_back(note);
    json["betterTrace"] = recommendation.better_trace.value_or("");
    return json;
}

Json predictions_json(const Forecast& forecast) {
    return {{"goal", printable(forecast.goal)},
            {"rows", forecast_rows(forecast)},
            {"legend", forecast_legend(forecast)},
            {"check", check_sentence(forecast)},
            {"notes", notes_of(forecast)}};
}

double drawn(double share) {
    return share;
}

double drawn(Duration time) {
    return ratio(time, 1us);
}

// `bounds_in` returns nothing for a limit under which the figure is unknown.
template <typename BoundsIn>
Json curve_json(const char* figure, const TradeOff& trade_off, BoundsIn bounds_in) {
    Json points = Json::array();
    for (const TradeOff::Point& point : trade_off.points) {
        const auto likely = bounds_in(point.likely);
        const auto range = bounds_in(point.range);
        if (likely && range)
            points.push_back({{"millicores", point.millicores},
                              {"likely", drawn(likely->high)},
                              {"low", drawn(range->low)},
                              {"high", drawn(range->high)},
                              {"text", format_range(*range)}});
    }
    return {{"figure", figure}, {"points", std::move(points)}};
}

const char* phase_in_words(std::optional<PhaseKind> phase) {
    if (!phase)
        return "";
    return phase == PhaseKind::startup ? "the start-up"
           : phase == PhaseKind::job   ? "the job"
                                       : "the time with load";
}

Json trade_off_json(const TradeOff& trade_off, const Forecast& forecast) {
    const GroupSummary& recorded = forecast.recorded;
    // A measurement covers the whole trace, so it cannot be compared with one phase.
    const bool is_comparable = !trade_off.phase && !recorded.had_other_limits();
    Json stalled = curve_json("time stalled", trade_off,
                              [](const Ranges& one) { return std::optional(one.stalled_share); });
    if (is_comparable)
        stalled["measured"] = ratio(recorded.stats.stalls.total, recorded.observed);

    Json wait;
    if (has_fixed_work(trade_off.phase)) {
        wait = curve_json("time to finish", trade_off,
                          [](const Ranges& one) { return one.time_to_finish; });
    } else if (forecast.requests == RequestSource::none) {
        wait = curve_json("delay p99", trade_off,
                          [](const Ranges& one) { return std::optional(one.delay_p99); });
    } else {
        wait = curve_json("latency p99", trade_off,
                          [](const Ranges& one) { return std::optional(one.latency_p99); });
        if (is_comparable)
            wait["measured"] = drawn(recorded.stats.requests.latency.time_at(99));
    }

    Json json{{"curves", Json::array({std::move(stalled), std::move(wait)})},
              {"phase", phase_in_words(trade_off.phase)}};
    if (const Limit& today = forecast.replay.setting.limit; today.quota)
        json["today"] = millicores_of(*today.quota, today.period);
    if (trade_off.recommended)
        json["recommended"] = *trade_off.recommended;
    return json;
}

const char* reason_for_no_trade_off(const GroupSummary& group, const AdviceText& advice,
                                    const Assessment* assessment) {
    if (assessment != nullptr && assessment->recommendation) {
        const Fix fix = assessment->recommendation->choice.fix;
        if (fix == Fix::raise_request || fix == Fix::add_cpus)
            return "There is no chart of other limits, because its threads mostly wait for a free "
                   "CPU, and a limit does not change that.";
    }
    if (advice.verdict.severity == Severity::unknown)
        return "There is no chart of other limits, because this trace is not enough to judge the "
               "group.";
    if (group.stats.usage == Duration())
        return "There is no chart of other limits, because the group used no CPU time.";
    if (advice.verdict.severity == Severity::fine &&
        (assessment == nullptr || !assessment->forecast))
        return "There is no chart of other limits, because its limit does not hurt it. To see "
               "whether a lower limit would do, run throttlescope whatif on a trace of it.";
    return "There is no chart of other limits, because they could not be predicted from this "
           "trace. If the trace is very long, try a shorter part of it.";
}

} // namespace

void add_advice(Json& json, const GroupSummary& group, const AdviceText& advice,
                const Assessment* assessment) {
    json["recommendation"] = recommendation_json(advice.recommendation);
    const bool has_forecast = assessment != nullptr && assessment->forecast;
    if (has_forecast && assessment->trade_off)
        json["tradeOff"] = trade_off_json(*assessment->trade_off, *assessment->forecast);
    else
        json["whyNoTradeOff"] = reason_for_no_trade_off(group, advice, assessment);
    if (has_forecast && assessment->shows_forecast)
        json["forecast"] = predictions_json(*assessment->forecast);
}

} // namespace ts
