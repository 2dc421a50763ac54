// A group's profile, for a summary and for the `profile` command.
#include "base/text.hpp"
#include "output/json/helpers.hpp"
#include "output/profile/renderers.hpp"
#include "output/profile/wording.hpp"
#include "query/event_fields.hpp"

namespace ts {
namespace {

using json::Json;

const char* kind_of(const Difference& difference) {
    if (difference.function != nullptr)
        return difference.function->is_thread ? "thread" : "function";
    return difference.work == RuntimeWork::garbage_collection ? "garbage_collection"
                                                              : "jit_compilation";
}

Json counts_json(const SampleCounts& counts, During during) {
    return {{"samples", counts.in(during)},
            {"stalled", during != During::calm ? counts.stalled : 0},
            {"calm", during != During::stalled ? counts.calm : 0}};
}

void add_names(Json& json, const Function* function) {
    const auto text = [](const std::string& one) {
        return json::if_known(!one.empty(), valid_utf8(one));
    };
    json["name"] = function != nullptr ? text(function->frame.function) : Json();
    json["file"] = function != nullptr ? text(place_of(*function)) : Json();
}

} // namespace

Json json::profile_object(const GroupSummary& group, const Summary& summary, During during,
                          std::size_t max_functions) {
    const Profile& profile = *group.profile;
    Json json = counts_json(profile.samples(), during);
    json["truncated_share"] = truncated_share(profile, during);
    json["unnamed_share"] = unnamed_share(profile, during);
    json["notes"] = profile_notes(group, summary, during);
    json["differences"] = if_known(can_compare(profile), Json::array());
    for (const Difference& difference : find_differences(profile)) {
        Json& entry = json["differences"].emplace_back();
        entry["kind"] = kind_of(difference);
        add_names(entry, difference.function);
        entry["stalled_share"] = share_of(difference.samples, profile.samples(), During::stalled);
        entry["calm_share"] = share_of(difference.samples, profile.samples(), During::calm);
    }
    Json& functions = json["functions"] = Json::array();
    for (const FunctionCounts& one : busiest_functions(profile, during)) {
        if (functions.size() == max_functions)
            break;
        Json& entry = functions.emplace_back();
        add_names(entry, one.function);
        entry["running"] = counts_json(one.running, during);
        entry["with_calls"] = counts_json(one.with_calls, during);
    }
    return json;
}

std::string profile_json(const ProfileView& profiles, const ViewOptions& view) {
    std::string text;
    for (std::size_t i = 0; i < std::min(view.top.value_or(SIZE_MAX), profiles.groups.size());
         ++i) {
        const GroupSummary& group = *profiles.groups[i];
        Json line = json::object("profile");
        json::add(line, group.info);
        line["sample_interval_ns"] = json::ns(profiles.summary.host.sample_interval);
        line["lost_samples"] = profiles.summary.lost_samples;
        line.update(json::profile_object(group, profiles.summary, profiles.during,
                                         profiles.functions.value_or(SIZE_MAX)));
        text += json::line(line);
    }
    return text;
}

} // namespace ts
