#include "base/text.hpp"
#include "base/units.hpp"
#include "output/common/forecast_wording.hpp"
#include "output/common/recommendation_wording.hpp"
#include "output/json/helpers.hpp"

namespace ts::json {
namespace {

Json expected_json(const Prediction& prediction) {
    const GroupSummary& group = prediction.group();
    Json json;
    json["stalled_share"] = ratio(group.stats.stalls.total, prediction.summary.duration);
    json["latency_p99_ns"] = ns(prediction.latency_p99());
    json["time_to_finish_ns"] =
        prediction.time_to_finish ? Json(ns(*prediction.time_to_finish)) : Json();
    return json;
}

Json choice_json(const Choice& choice, bool is_checked, const GroupSummary& group,
                 const std::optional<Forecast>& forecast) {
    Json json;
    json["action"] = name_of(choice.fix);
    json.update(setting_json(choice.result ? choice.result->prediction.setting
                                           : Setting{group.info.limit}));
    json["confidence"] = is_checked ? "checked" : "estimated";
    if (!choice.result || !forecast) {
        for (const char* unknown : {"threads", "meets_goal", "phase", "expected", "range"})
            json[unknown] = nullptr;
        return json;
    }
    const Prediction& prediction = choice.result->prediction;
    json["meets_goal"] = choice.result->outcome == GoalOutcome::met;
    json["phase"] = prediction.phase ? Json(name_of(*prediction.phase)) : Json();
    json["expected"] = expected_json(prediction);
    json["range"] = range_json(prediction.range);
    json["best_at_todays_limit"] = choice.is_best_at_todays_limit;
    json["advice"] = choice_sentence(choice, *forecast);
    json["cost"] = cost_of(choice, *forecast);
    json["side_effects"] =
        choice.fix != Fix::keep ? Json(effect_sentences(prediction)) : Json::array();
    json["paste"] = paste_json(choice.fix != Fix::keep ? snippets_for(prediction, *forecast)
                                                       : std::vector<ConfigSnippet>());
    return json;
}

} // namespace

void add_recommendation(Json& json, const GroupSummary& group, const Assessment& assessment) {
    if (!assessment.recommendation)
        return;
    const Recommendation& recommendation = *assessment.recommendation;
    const std::optional<Forecast>& forecast = assessment.forecast;
    Json result = choice_json(recommendation.choice, recommendation.is_checked, group, forecast);
    const bool is_replay_checked =
        forecast && forecast->replay_is_close && group.stats.stalls.total > Duration();
    result["alternatives"] = Json::array();
    for (const Choice& other : recommendation.alternatives)
        result["alternatives"].push_back(choice_json(other, is_replay_checked, group, forecast));
    if (forecast && recommendation.choice.result) {
        result["goal"] = valid_utf8(forecast->goal);
        add_basis(result, *forecast);
    }
    json["recommendation"] = std::move(result);
}

} // namespace ts::json
