#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/common/config_snippets.hpp"
#include "output/common/forecast_wording.hpp"
#include "output/json/helpers.hpp"
#include "output/json/objects.hpp"

namespace ts {
namespace {

using namespace json;

Json setting_json(const Setting& setting) {
    const Limit& limit = setting.limit;
    Json json;
    json["limit_millicores"] =
        limit.quota ? Json(millicores_of(*limit.quota, limit.period)) : Json();
    add(json, limit);
    json["threads"] = setting.threads;
    return json;
}

// Returns the few fields by which a prediction is compared with the trace.
Json brief_json(const GroupSummary& group) {
    const auto names =
        split("periods throttled_periods stalls.count stalls.total_ns stalls.max_ns "
              "stops.count stops.total_ns stops.max_ns latency.p50_ns latency.p99_ns "
              "latency.max_ns delay.p50_ns delay.p99_ns delay.max_ns requests.count "
              "requests.unfinished requests.backlog_ns",
              ' ');
    const Summary unused;
    Json json;
    for (const std::string_view name : names)
        set_field(json, name, fields_of<GroupResult>().at(name).read({group, unused}));
    return json;
}

void add_check_and_caveats(Json& json, const Forecast& forecast) {
    json["check"]["close"] = forecast.replay_is_close;
    json["check"]["recorded"] = brief_json(forecast.recorded);
    json["check"]["replayed"] = brief_json(forecast.replay.group());
    Json& caveats = json["doubts"] = Json::array();
    for (const Caveat caveat : forecast.caveats)
        caveats.push_back({{"kind", name_of(caveat)}, {"text", caveat_sentence(caveat)}});
}

void add_setting(Json& json, const Prediction& prediction) {
    json["setting"] = setting_json(prediction.setting);
    json["side_effects"] = effect_sentences(prediction);
}

void add_goal(Json& json, const GoalResult& result, const Forecast& forecast) {
    Json& goal = json["goal"];
    goal["text"] = valid_utf8(forecast.goal);
    goal["lever"] = name_of(result.parameter);
    goal["met"] = result.met;
    goal["advice"] = goal_sentence(result, forecast);
    goal["paste"] = Json::object();
    for (const ConfigSnippet& snippet : snippets_for(result, forecast.replay.setting))
        goal["paste"][lower_case(snippet.platform)] = snippet.text;
}

template <typename Visit> void for_each_prediction(const Forecast& forecast, Visit visit) {
    for (const GoalResult& result : forecast.goal_results)
        visit(result.prediction, &result);
    for (const Prediction& prediction : forecast.predictions)
        visit(prediction, nullptr);
}

} // namespace

void json::add_forecast(Json& group, const Forecast& forecast) {
    Json json;
    add_check_and_caveats(json, forecast);
    Json& list = json["predictions"] = Json::array();
    for_each_prediction(forecast, [&](const Prediction& prediction, const GoalResult* result) {
        Json& entry = list.emplace_back(brief_json(prediction.group()));
        add_setting(entry, prediction);
        if (result == nullptr)
            return;
        add_goal(entry, *result, forecast);
        group["verdict"]["advice"].push_back(format("Predicted, for the goal {}: {}",
                                                    printable(forecast.goal),
                                                    goal_sentence(*result, forecast)));
    });
    group["forecast"] = std::move(json);
}

std::string forecast_json(const Forecast& forecast) {
    std::string text;
    const auto add_line = [&](const Prediction& prediction, const GoalResult* result) {
        Json json = summary_object(prediction.summary, "summary", SIZE_MAX);
        add_setting(json, prediction);
        if (result != nullptr)
            add_goal(json, *result, forecast);
        add_check_and_caveats(json, forecast);
        text += line(json);
    };
    for_each_prediction(forecast, add_line);
    if (text.empty())
        add_line(forecast.replay, nullptr);
    return text;
}

} // namespace ts
