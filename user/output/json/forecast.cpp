#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/common/config_snippets.hpp"
#include "output/common/forecast_wording.hpp"
#include "output/json/helpers.hpp"
#include "output/json/summary.hpp"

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

Json brief_json(const GroupSummary& group) {
    Json json;
    json["periods"] = group.figures.periods;
    json["throttled_periods"] = group.figures.throttled_periods;
    for (const auto& [name, lengths] :
         {std::pair("stalls", &group.figures.stalls), {"stops", &group.figures.stops}}) {
        json[name]["count"] = lengths->whole.count();
        json[name]["total_ns"] = ns(lengths->total);
        json[name]["max_ns"] = lengths->whole.max();
    }
    add_service(json, group);
    return json;
}

void add_trust(Json& json, const Forecast& forecast) {
    json["check"]["close"] = forecast.replay_is_close;
    json["check"]["recorded"] = brief_json(forecast.recorded);
    json["check"]["replayed"] = brief_json(forecast.replay.group());
    Json& doubts = json["doubts"] = Json::array();
    for (const Doubt doubt : forecast.doubts)
        doubts.push_back({{"kind", name_of(doubt)}, {"text", doubt_sentence(doubt)}});
}

void add_setting(Json& json, const Prediction& prediction) {
    json["setting"] = setting_json(prediction.setting);
    json["side_effects"] = effect_sentences(prediction);
}

void add_goal(Json& json, const Answer& answer, const Forecast& forecast) {
    Json& goal = json["goal"];
    goal["text"] = valid_utf8(forecast.goal);
    goal["lever"] = name_of(answer.lever);
    goal["met"] = answer.met;
    goal["advice"] = answer_sentence(answer, forecast);
    goal["paste"] = Json::object();
    for (const Paste& paste : pastes_for(answer, forecast.replay.setting))
        goal["paste"][lower_case(paste.platform)] = paste.text;
}

template <typename Visit> void for_each_prediction(const Forecast& forecast, Visit visit) {
    for (const Answer& answer : forecast.answers)
        visit(answer.prediction, &answer);
    for (const Prediction& prediction : forecast.predictions)
        visit(prediction, nullptr);
}

} // namespace

void json::add_service(Json& json, const GroupSummary& group) {
    if (!group.service)
        return;
    const Service& service = *group.service;
    for (const auto& [name, times] :
         {std::pair("latency", &service.latency), {"delay", &service.delay}}) {
        json[name]["p50_ns"] = times->at(50);
        json[name]["p99_ns"] = times->at(99);
        json[name]["max_ns"] = times->max();
    }
    json["requests"]["count"] = service.latency.count();
    json["requests"]["unfinished"] = service.unfinished;
    json["requests"]["backlog_ns"] = ns(service.backlog);
}

void json::add_forecast(Json& group, const Forecast& forecast) {
    Json json;
    add_trust(json, forecast);
    Json& list = json["predictions"] = Json::array();
    for_each_prediction(forecast, [&](const Prediction& prediction, const Answer* answer) {
        Json& entry = list.emplace_back(brief_json(prediction.group()));
        add_setting(entry, prediction);
        if (answer == nullptr)
            return;
        add_goal(entry, *answer, forecast);
        group["verdict"]["advice"].push_back(format("Predicted, for the goal {}: {}",
                                                    printable(forecast.goal),
                                                    answer_sentence(*answer, forecast)));
    });
    group["forecast"] = std::move(json);
}

std::string forecast_json(const Forecast& forecast) {
    std::string text;
    const auto add_line = [&](const Prediction& prediction, const Answer* answer) {
        Json json = summary_object(prediction.summary, "summary", SIZE_MAX);
        add_setting(json, prediction);
        if (answer != nullptr)
            add_goal(json, *answer, forecast);
        add_trust(json, forecast);
        text += line(json);
    };
    for_each_prediction(forecast, add_line);
    if (text.empty())
        add_line(forecast.replay, nullptr);
    return text;
}

} // namespace ts
