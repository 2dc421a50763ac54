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
    json["periods"] = group.stats.periods;
    json["throttled_periods"] = group.stats.throttled_periods;
    for (const auto& [name, lengths] :
         {std::pair("stalls", &group.stats.stalls), {"stops", &group.stats.freezes}}) {
        json[name]["count"] = lengths->lengths.count();
        json[name]["total_ns"] = ns(lengths->total);
        json[name]["max_ns"] = lengths->lengths.max();
    }
    add_latency(json, group);
    return json;
}

void add_trust(Json& json, const Forecast& forecast) {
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

void json::add_latency(Json& json, const GroupSummary& group) {
    if (!group.latency_stats)
        return;
    const LatencyStats& latency_stats = *group.latency_stats;
    for (const auto& [name, times] :
         {std::pair("latency", &latency_stats.latency), {"delay", &latency_stats.delay}}) {
        json[name]["p50_ns"] = times->at(50);
        json[name]["p99_ns"] = times->at(99);
        json[name]["max_ns"] = times->max();
    }
    json["requests"]["count"] = latency_stats.latency.count();
    json["requests"]["unfinished"] = latency_stats.unfinished;
    json["requests"]["backlog_ns"] = ns(latency_stats.backlog);
}

void json::add_forecast(Json& group, const Forecast& forecast) {
    Json json;
    add_trust(json, forecast);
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
        add_trust(json, forecast);
        text += line(json);
    };
    for_each_prediction(forecast, add_line);
    if (text.empty())
        add_line(forecast.replay, nullptr);
    return text;
}

} // namespace ts
