// What the files that write JSON share. Only they include this header, because it compiles slowly.
#pragma once

#include "advice/recommendation.hpp"
#include "output/common/config_snippets.hpp"
#include "query/summary_fields.hpp"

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

// Returns an object with the `schema` and `type` that start every line.
Json object(std::string_view type);

// Returns the JSON in ASCII, so that no name in it can act on the terminal of someone who prints
// it.
std::string ascii(const Json& json);
std::string line(const Json& json);

// Sets one field. A dot in its name means nesting.
void set_field(Json& json, std::string_view name, const FieldValue& value);

// A FieldCopier copies a result's fields into an object in the order of their table. It can pause,
// so that the caller can put a list between two fields.
template <typename Result> class FieldCopier {
public:
    FieldCopier(Json& json, const Result& result) : json_(json), result_(result) {}

    void copy_through(std::string_view last) {
        while (next_ != fields_of<Result>().end()) {
            const Field<Result>& field = *next_++;
            if (!field.is_derived)
                set_field(json_, field.name, field.read(result_));
            if (field.name == last)
                return;
        }
    }
    void copy_rest() { copy_through({}); }

private:
    Json& json_;
    const Result& result_;
    typename std::vector<Field<Result>>::const_iterator next_ = fields_of<Result>().begin();
};

// Adds all the fields of a result.
template <typename Result> void add(Json& json, const Result& result) {
    FieldCopier(json, result).copy_rest();
}

Json text_list(const std::vector<std::string>& texts);
Json labels_object(const std::vector<Label>& labels);
Json runtime_list(const std::vector<LanguageRuntime>& runtimes);
void add_host(Json& json, const Host& host);

// These are defined in group.cpp, attribution.cpp, forecast.cpp, profile.cpp,
// recommendation.cpp and summary.cpp.
Json group_object(const GroupResult& result, const Assessment* assessment = nullptr);
void add_attribution(Json& json, const GroupSummary& group, bool measures_waits);
void add_forecast(Json& group, const Forecast& forecast);
Json profile_object(const GroupSummary& group, const Summary& summary, During during,
                    std::size_t max_functions);
Json setting_json(const Setting& setting);
Json range_json(const Ranges& range);
Json paste_json(const std::vector<ConfigSnippet>& snippets);
// Adds what the predictions rest on: the check, the caveats and the phases.
void add_basis(Json& json, const Forecast& forecast);
void add_recommendation(Json& json, const GroupSummary& group, const Assessment& assessment);
Json summary_object(const Summary& summary, std::string_view type, std::size_t top);

} // namespace ts::json
