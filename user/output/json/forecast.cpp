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

void add_setting(Json& json, const Prediction& prediction) {
    json["setting"] = setting_json(prediction.setting);
    json["side_effects"] = effect_sentences(prediction);
    json["phase"] = prediction.phase ? Json(name_of(*prediction.phase)) : Json();
    json["time_to_finish_ns"] =
        prediction.time_to_finish ? Json(ns(*prediction.time_to_finish)) : Json();
    json["range"] = range_json(prediction.range);
}

void add_goal(Json& json, const GoalResult& result, const Forecast& forecast) {
    Json& goal = json["goal"];
    goal["text"] = valid_utf8(forecast.goal);
    goal["lever"] = name_of(result.parameter);
    goal["met"] = result.outcome == GoalOutcome::met;
    goal["advice"] = goal_sentence(result, forecast);
    goal["paste"] = paste_json(result.is_reached() ? snippets_for(result.prediction, forecast)
                                                   : std::vector<ConfigSnippet>());
}

template <typename Visit> void for_each_prediction(const Forecast& forecast, Visit visit) {
    for (const GoalResult& result : forecast.goal_results)
        visit(result.prediction, &result);
    for (const Prediction& prediction : forecast.predictions)
        visit(prediction, nullptr);
}

} // namespace

Json json::setting_json(const Setting& setting) {
    const Limit& limit = setting.limit;
    Json json;
    json["limit_millicores"] =
        limit.quota ? Json(millicores_of(*limit.quota, limit.period)) : Json();
    add(json, limit);
    json["threads"] = setting.threads;
    return json;
}

Json json::range_json(const Ranges& range) {
    const auto times = [](Bounds<Duration> bounds) {
        return Json::array({ns(bounds.low), ns(bounds.high)});
    };
    Json json;
    json["stalled_share"] = Json::array({range.stalled_share.low, range.stalled_share.high});
    json["stalled_ns"] = times(range.stalled);
    json["latency_p99_ns"] = times(range.latency_p99);
    json["delay_p99_ns"] = times(range.delay_p99);
    json["time_to_finish_ns"] = range.time_to_finish ? times(*range.time_to_finish) : Json();
    return json;
}

Json json::paste_json(const std::vector<ConfigSnippet>& snippets) {
    Json json = Json::object();
    for (const ConfigSnippet& snippet : snippets)
        json[snippet.key] = snippet.text;
    return json;
}

void json::add_basis(Json& json, const Forecast& forecast) {
    json["check"]["close"] = forecast.replay_is_close;
    json["check"]["recorded"] = brief_json(forecast.recorded);
    json["check"]["replayed"] = brief_json(forecast.replay.group());
    Json& caveats = json["doubts"] = Json::array();
    for (const Caveat caveat : forecast.caveats)
        caveats.push_back({{"kind", name_of(caveat)}, {"text", caveat_sentence(caveat)}});
    Json& phases = json["phases"] = Json::array();
    for (const Phase& phase : forecast.phases)
        phases.push_back({{"kind", name_of(phase.kind)},
                          {"start_ns", ns(phase.time.start)},
                          {"end_ns", ns(phase.time.end)}});
    json["replayed_ns"] = ns(forecast.replayed_time);
    json["waiting_clients"] = if_known(forecast.requests != RequestSource::none, forecast.clients);
}

void json::add_forecast(Json& group, const Forecast& forecast) {
    Json json;
    add_basis(json, forecast);
    Json& list = json["predictions"] = Json::array();
    for_each_prediction(forecast, [&](const Prediction& prediction, const GoalResult* result) {
        Json& entry = list.emplace_back(brief_json(prediction.group()));
        add_setting(entry, prediction);
        if (result != nullptr)
            add_goal(entry, *result, forecast);
    });
    group["forecast"] = std::move(json);
}

std::string forecast_json(const Assessment& assessment) {
    if (!assessment.forecast)
        return {};
    const Forecast& forecast = *assessment.forecast;
    std::string text;
    const auto add_line = [&](const Prediction& prediction, const GoalResult* result) {
        Json json = summary_object(prediction.summary, "summary", SIZE_MAX);
        add_setting(json, prediction);
        if (result != nullptr)
            add_goal(json, *result, forecast);
        add_basis(json, forecast);
        add_recommendation(json["groups"][0], forecast.recorded, assessment);
        text += line(json);
    };
    for_each_prediction(forecast, add_line);
    if (text.empty())
        add_line(forecast.replay, nullptr);
    return text;
}

} // namespace ts
