// The results of `rightsize` as JSON.
#include "base/text.hpp"
#include "base/wall_time.hpp"
#include "output/json/helpers.hpp"
#include "output/sizing/renderers.hpp"
#include "output/sizing/wording.hpp"

namespace ts::rightsize {
namespace {

using json::Json;
using json::ns;

template <typename Value> Json or_null(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}

Json limit_json(const Limit& limit, std::optional<std::uint32_t> threads) {
    Json result = json::setting_json({limit, 0});
    result["threads"] = or_null(threads);
    return result;
}

std::optional<std::uint32_t> threads_of(const Workload& workload) {
    const LanguageRuntime* runtime = following_runtime(workload.identity);
    return runtime != nullptr ? runtime->threads : std::nullopt;
}

Json today_json(const Sizing& sizing) {
    const Workload& workload = sizing.workload;
    Json today = limit_json(workload.limit, threads_of(workload));
    today["request_millicores"] = or_null(sizing.request_before);
    today["request_range_millicores"] =
        workload.request ? Json::array({workload.request->min, workload.request->max}) : Json();
    today["stalled_share"] = workload.worst ? Json(workload.worst->share) : Json();
    const bool has_stalled = workload.worst && workload.worst->share > 0;
    today["worst_replica"] = has_stalled ? Json(valid_utf8(workload.worst->replica)) : Json();
    today["worst_time"] = has_stalled ? Json(format_iso_time(workload.worst->start)) : Json();
    return today;
}

Json data_json(const Sizing& sizing, const Plan& plan) {
    const Workload& workload = sizing.workload;
    const auto usage = [&](std::optional<double> cores) {
        return cores && workload.observed > Duration() ? Json(std::llround(1000 * *cores)) : Json();
    };
    Json data;
    data["source"] = plan.window ? "prometheus" : "traces";
    data["covered_ns"] = ns(workload.covered);
    data["observed_ns"] = ns(workload.observed);
    data["complete"] = workload.is_complete;
    data["enough"] = sizing.has_enough_data;
    data["hides_demand"] = workload.hides_demand;
    data["mean_millicores"] = usage(workload.mean_cores);
    data["busiest_millicores"] = usage(workload.busiest_cores);
    data["peak_millicores"] = usage(workload.peak_cores);
    data["startup_cpu_ns"] =
        workload.startup ? Json(std::llround(1e9 * workload.startup->cpu_seconds)) : Json();
    return data;
}

Json recommendation_json(const Sizing& sizing, const Plan& plan) {
    const Workload& workload = sizing.workload;
    std::optional<Estimate> expected = sizing.expected;
    if (!expected && workload.worst)
        expected = {
            sizing.limit, workload.worst->share, {workload.worst->share, workload.worst->share}};
    std::optional<std::uint32_t> threads =
        sizing.threads_after ? sizing.threads_after : threads_of(workload);
    if (expected && expected->threads)
        threads = expected->threads;
    Json result;
    result["action"] = name_of(sizing.fix);
    result.update(limit_json(sizing.limit, threads));
    result["request_millicores"] = or_null(sizing.request);
    result["smallest_limit_millicores"] =
        workload.smallest ? or_null(millicores_in(workload.smallest->limit)) : Json();
    result["confidence"] = sizing.is_checked ? "checked" : "estimated";
    result["goal"] = valid_utf8(sizing.goal);
    result["expected"]["stalled_share"] = expected ? Json(expected->stalled_share) : Json();
    result["range"]["stalled_share"] =
        expected ? Json::array({expected->range.low, expected->range.high}) : Json();
    Json& changes = result["changes"];
    changes["qos"] = json::if_known(!sizing.qos_after.empty(), sizing.qos_after);
    changes["threads"] = or_null(sizing.threads_after);
    changes["autoscaler"] = sizing.autoscaler && workload.owner.autoscaler
                                ? Json(valid_utf8(workload.owner.autoscaler->name))
                                : Json();
    result["side_effects"] = side_effects_of(sizing);
    result["notes"] = notes_of(sizing, plan);
    return result;
}

} // namespace

std::string plan_json(const Plan& plan, const ViewOptions& /*view*/) {
    std::string text;
    for (const Sizing& sizing : plan.sizings) {
        const Workload& workload = sizing.workload;
        // These labels name one replica, or repeat a field.
        std::vector<Label> labels = workload.identity.labels;
        std::erase_if(labels, [](const Label& one) {
            return std::ranges::count(split("pod pod_uid container_id cpu_request", ' '), one.key) >
                   0;
        });
        Json object = json::object("workload");
        object["name"] = valid_utf8(workload.name);
        object["labels"] = json::labels_object(labels);
        object["kind"] = json::if_known(!workload.owner.kind.empty(), workload.owner.kind);
        object["section"] = name_of(sizing.section);
        object["replicas"] = workload.replicas;
        object["today"] = today_json(sizing);
        object["recommendation"] = recommendation_json(sizing, plan);
        object["data"] = data_json(sizing, plan);
        text += json::line(object);
    }
    return text;
}

} // namespace ts::rightsize
