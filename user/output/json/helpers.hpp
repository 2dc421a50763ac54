// What the files that write JSON share. Only they include this, since it is slow to compile.
#pragma once

#include "output/common/event_fields.hpp"
#include "predict/forecast.hpp"

#include <nlohmann/json.hpp>

namespace ts::json {

using Json = nlohmann::ordered_json;

inline std::int64_t ns(Duration duration) {
    return duration.count();
}

template <typename Clock> std::int64_t ns(std::chrono::time_point<Clock, Duration> time) {
    return time.time_since_epoch().count();
}

template <typename Value> Json if_known(bool known, Value value) {
    return known ? Json(value) : Json();
}

Json object(std::string_view type);
std::string line(const Json& json);

void add(Json& json, const Fields& fields);
template <typename Part> void add(Json& json, const Part& part) {
    Fields fields;
    add_fields(fields, part);
    add(json, fields);
}

// Its path, id, name, labels, runtimes and limit.
Json group_object(const GroupInfo& group);

// Who spent and waited, and the verdict.
void add_explanation(Json& json, const GroupSummary& group, const Summary& summary);

// Latency and delay, if the model has given them.
void add_latency(Json& json, const GroupSummary& group);
void add_forecast(Json& group, const Forecast& forecast);

Json summary_object(const Summary& summary, std::string_view type, std::size_t top);

} // namespace ts::json
