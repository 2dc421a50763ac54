// The object of one group in a summary. Its single values come from the table of fields, and this
// file adds the lists and the sentences.
#include "output/common/advice_wording.hpp"
#include "output/common/request_wording.hpp"
#include "output/json/helpers.hpp"

namespace ts::json {
namespace {

template <typename Bound> Json buckets_json(const Buckets& buckets, const char* key, Bound bound) {
    Json list = Json::array();
    std::size_t index = buckets.first();
    for (const std::uint64_t count : buckets.counts()) {
        Json& bucket = list.emplace_back();
        bucket[key] = bound(index++);
        bucket["count"] = count;
    }
    return list;
}

Json duration_buckets(const Buckets& buckets) {
    return buckets_json(buckets, "le_ns", [](std::size_t i) { return ns(duration_bound(i)); });
}

void add_histograms(Json& json, const GroupStats& stats) {
    json["stalls"]["buckets"] = duration_buckets(stats.stalls.buckets);
    json["stops"]["buckets"] = duration_buckets(stats.freezes.buckets);
    json["grants"]["buckets"] = duration_buckets(stats.grant_sizes);
    json["runnable"]["buckets"] = buckets_json(stats.runnable_buckets, "le", count_bound);
    json["dry_after"]["buckets"] = buckets_json(stats.exhausted_after, "le_share", share_bound);
    json["period_use"]["buckets"] = buckets_json(stats.period_use, "le_share", share_bound);
}

Json merged_limit_list(const GroupSummary& group) {
    Json list = Json::array();
    for (const MergedLimit& merged_limit : group.merged_limits) {
        Json& entry = list.emplace_back();
        add(entry, merged_limit.info);
        entry["periods"] = merged_limit.periods;
        entry["throttled_periods"] = merged_limit.throttled_periods;
        entry["kernel_ns"] = ns(merged_limit.kernel_time);
    }
    return list;
}

Json per_cpu_list(const GroupStats& stats) {
    Json list = Json::array();
    for (Cpu cpu = 0; cpu < stats.by_cpu.size(); ++cpu) {
        const GrantCounters& counters = stats.by_cpu[cpu];
        if (counters.grants() + counters.throttles == 0)
            continue;
        list.emplace_back()["cpu"] = cpu;
        add(list.back(), counters);
    }
    return list;
}

Json episode_list(const GroupStats& stats) {
    Json list = Json::array();
    for (const DatedEpisode& dated : stats.worst_episodes) {
        list.emplace_back()["unix_ns"] = ns(dated.wall_start);
        add(list.back(), dated.episode);
    }
    return list;
}

void add_requests(Json& json, const GroupResult& result) {
    const RequestStats& requests = result.group.stats.requests;
    if (requests.source == RequestSource::none)
        return;
    json["latency"]["buckets"] =
        duration_buckets(requests.has_latency() ? requests.latency_buckets : Buckets());
    const auto answer = request_answer(result.group, result.summary.complete());
    json["tail"]["meaning"] = answer ? Json(answer->headline) : Json();
    json["tail"]["evidence"] = answer ? Json(answer->evidence) : Json::array();
}

void add_advice(Json& verdict, const AdviceText& advice) {
    verdict["meaning"] = advice.meaning;
    verdict["evidence"] = advice.evidence;
    verdict["advice"] = Json::array();
    for (const RecommendationText::Step& step : advice.recommendation.steps)
        verdict["advice"].push_back(step.sentence);
}

} // namespace

Json group_object(const GroupResult& result, const Assessment* assessment) {
    const GroupSummary& group = result.group;
    Json json;
    FieldCopier fields(json, result);
    fields.copy_through("name");
    json["labels"] = labels_object(group.info.identity.labels);
    json["sandbox"] = if_known(group.info.sandbox != Sandbox::none, name_of(group.info.sandbox));
    fields.copy_through("burst_us");
    json["runtimes"] = runtime_list(group.info.identity.runtimes);
    fields.copy_through("runnable.max");
    add_histograms(json, group.stats);
    json["folded"] = merged_limit_list(group);
    json["per_cpu"] = per_cpu_list(group.stats);
    fields.copy_through("threads.queued_ns");
    add_attribution(json, group, result.summary.host.measures_waits);
    fields.copy_rest();
    add_advice(json["verdict"], explain(group, result.summary, assessment));
    json["episodes"] = episode_list(group.stats);
    add_requests(json, result);
    if (constexpr std::size_t max_functions = 10; group.profile)
        json["profile"] = profile_object(group, result.summary, During::all, max_functions);
    if (assessment == nullptr)
        return json;
    add_recommendation(json, group, *assessment);
    if (assessment->shows_forecast && assessment->forecast)
        add_forecast(json, *assessment->forecast);
    return json;
}

} // namespace ts::json
