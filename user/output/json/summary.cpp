#include "output/json/summary.hpp"

#include "base/text.hpp"
#include "base/units.hpp"
#include "output/common/labels.hpp"
#include "output/json/helpers.hpp"

#include <span>

namespace ts::json {

// All ASCII, so that no name can act on the terminal of someone who prints the line.
std::string line(const Json& json) {
    return json.dump(-1, ' ', true) + "\n";
}

Json object(std::string_view type) {
    Json json;
    json["schema"] = 1;
    json["type"] = type;
    return json;
}

struct ToJson {
    Json operator()(std::monostate /*unknown*/) const { return {}; }
    Json operator()(std::string_view text) const { return valid_utf8(text); }
    Json operator()(auto value) const { return value; }
};

void add(Json& json, const Fields& fields) {
    for (const Field& field : fields)
        json[std::string(field.name)] = std::visit(ToJson(), field.value);
}

Json group_object(const GroupInfo& group) {
    const auto labels_json = [](const std::vector<Label>& labels) {
        Json json = Json::object();
        for (const Label& label : labels)
            json[valid_utf8(label.key)] = valid_utf8(label.value);
        return json;
    };
    Json json;
    add(json, group);
    json["labels"] = labels_json(group.identity.labels);
    add(json, group.limit);
    Json& runtimes = json["runtimes"] = Json::array();
    for (const LanguageRuntime& runtime : group.identity.runtimes) {
        Json& entry = runtimes.emplace_back();
        entry["kind"] = valid_utf8(runtime.kind);
        entry["version"] = if_known(!runtime.version.empty(), valid_utf8(runtime.version));
        entry["pid"] = if_known(runtime.pid != 0, runtime.pid);
        entry["comm"] = valid_utf8(runtime.comm);
        entry["threads"] = if_known(runtime.threads.has_value(), runtime.threads.value_or(0));
        entry["reason"] = valid_utf8(runtime.reason);
        entry["follows_limit"] = if_known(runtime.threads.has_value(), runtime.follows_limit);
        entry["cpus"] = if_known(runtime.cpus != 0, runtime.cpus);
        entry["settings"] = labels_json(runtime.settings);
    }
    return json;
}

} // namespace ts::json

namespace ts {
namespace {

using namespace json;

Json texts_json(const std::vector<std::string>& texts) {
    Json list = Json::array();
    for (const std::string& text : texts)
        list.push_back(valid_utf8(text));
    return list;
}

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

Json duration_stats_json(const DurationStats& lengths) {
    Json json;
    json["count"] = lengths.lengths.count();
    json["open"] = lengths.open;
    json["total_ns"] = ns(lengths.total);
    json["p50_ns"] = ns(lengths.at(50));
    json["p99_ns"] = ns(lengths.at(99));
    json["max_ns"] = lengths.lengths.max();
    json["buckets"] = duration_buckets(lengths.buckets);
    return json;
}

void add_grant_counters(Json& json, const GrantCounters& counters) {
    json["throttles"]["count"] = counters.throttles;
    json["throttles"]["kernel_ns"] = ns(counters.kernel_time);
    Json& grants = json["grants"];
    grants["count"] = counters.grants();
    grants["slices"] = counters.slices;
    grants["refills"] = counters.refills;
    grants["returns"] = counters.returns;
    grants["granted_ns"] = ns(counters.granted);
    grants["returned_ns"] = ns(counters.returned);
}

Json group_json(const GroupSummary& group, const Summary& summary, Duration elapsed) {
    const GroupStats& stats = group.stats;
    Json json = group_object(group.info);
    json["removed"] = group.removed;
    json["usage_ns"] = ns(stats.usage);
    json["periods"] = stats.periods;
    json["throttled_periods"] = stats.throttled_periods;
    json["stalled_periods"] = stats.stalled_periods;
    json["starved_periods"] = stats.starved_periods;
    json["stalled_share"] = ratio(stats.stalls.total, elapsed);
    json["stalls"] = duration_stats_json(stats.stalls);
    json["stops"] = duration_stats_json(stats.freezes);
    add_latency(json, group);
    add_grant_counters(json, stats.grant_counters());
    json["grants"]["buckets"] = duration_buckets(stats.grant_sizes);

    const Percentiles& runnable = stats.runnable_at_stall;
    json["runnable"]["p50"] = if_known(runnable.count() > 0, runnable.at(50));
    json["runnable"]["max"] = stats.max_runnable;
    json["runnable"]["buckets"] = buckets_json(stats.runnable_buckets, "le", count_bound);
    json["dry_after"]["buckets"] = buckets_json(stats.exhausted_after, "le_share", share_bound);
    json["period_use"]["buckets"] = buckets_json(stats.period_use, "le_share", share_bound);

    Json& merged_limits = json["folded"] = Json::array();
    for (const MergedLimit& merged_limit : group.merged_limits) {
        Json& entry = merged_limits.emplace_back();
        add(entry, merged_limit.info);
        entry["periods"] = merged_limit.periods;
        entry["throttled_periods"] = merged_limit.throttled_periods;
        entry["kernel_ns"] = ns(merged_limit.kernel_time);
    }

    Json& queues = json["per_cpu"] = Json::array();
    for (Cpu cpu = 0; cpu < stats.by_cpu.size(); ++cpu) {
        const GrantCounters& counters = stats.by_cpu[cpu];
        if (counters.grants() + counters.throttles == 0)
            continue;
        queues.emplace_back()["cpu"] = cpu;
        add_grant_counters(queues.back(), counters);
    }
    add_explanation(json, group, summary);
    return json;
}

void add_host(Json& json, const Host& host, bool model_known = true) {
    json["host"] = valid_utf8(host.name);
    json["kernel"] = valid_utf8(host.kernel);
    json["model"] = if_known(model_known, name_of(host.model));
    json["cpus"] = host.cpus;
    json["tick_ns"] = ns(host.tick);
    json["slice_ns"] = ns(host.slice);
    json["hooks"] = texts_json(host.hooks);
    json["caveats"] = texts_json(host.caveats);
}

Json command_json(const CommandResult& command) {
    Json json;
    json["argv"] = texts_json(command.arguments);
    json["exit_status"] =
        if_known(command.exit_status.has_value(), command.exit_status.value_or(0));
    json["signal"] = if_known(command.signal.has_value(), command.signal.value_or(0));
    json["ended_by_tracer"] = command.ended_by_tracer;
    return json;
}

Json side_json(const std::optional<CombinedGroup>& side, const Summary& summary) {
    if (!side)
        return {};
    Json json = group_json(side->merged, summary, side->merged.observed);
    json["replicas"] = side->groups;
    json["present_ns"] = ns(side->merged.observed);
    return json;
}

void flatten(const Json& json, const std::string& name, std::vector<FieldValue>& stats) {
    if (json.is_object()) {
        for (const auto& member : json.items())
            flatten(member.value(), (name.empty() ? "" : name + ".") + member.key(), stats);
    } else if (json.is_number()) {
        stats.push_back({name, json.get<double>()});
    } else if (json.is_string()) {
        stats.push_back({name, json.get<std::string>()});
    } else if (json.is_null()) {
        stats.push_back({name, {}});
    }
}

} // namespace

Json json::summary_object(const Summary& summary, std::string_view type, std::size_t top) {
    Json json = object(type);
    add_host(json, summary.host);
    json["start_ns"] = ns(summary.start);
    json["start_unix_ns"] = ns(summary.wall_start);
    json["duration_ns"] = ns(summary.duration);
    json["complete"] = summary.complete();
    json["truncated"] = summary.truncated;
    add(json["lost"], summary.lost);
    if (summary.command)
        json["command"] = command_json(*summary.command);
    Json& groups = json["groups"] = Json::array();
    for (std::size_t i = 0; i < std::min(top, summary.groups.size()); ++i)
        groups.push_back(group_json(summary.groups[i], summary, summary.duration));
    return json;
}

std::string summary_json(const Summary& summary, std::string_view type, std::size_t top,
                         const Forecasts& forecasts) {
    // A group at a time, since the tree takes many times the memory of its text. They come last.
    std::string text = line(summary_object(summary, type, 0));
    text.resize(text.rfind(']'));
    for (std::size_t i = 0; i < std::min(top, summary.groups.size()); ++i) {
        text += i > 0 ? "," : "";
        Json group = group_json(summary.groups[i], summary, summary.duration);
        if (const auto found = forecasts.find(summary.groups[i].info.id); found != forecasts.end())
            add_forecast(group, found->second);
        text += line(group);
        text.pop_back();
    }
    text += "]}\n";
    return text;
}

std::string comparison_json(const Summary& before, const Summary& after,
                            const std::vector<GroupPair>& pairs, std::size_t top) {
    constexpr const char* ways[] = {"workload", "name", "path", "sole_group"};
    Json json = summary_object(after, "summary", top);
    json["against"] = summary_object(before, "summary", top);
    Json& list = json["pairs"] = Json::array();
    for (const GroupPair& pair : std::span(pairs).first(std::min(top, pairs.size()))) {
        Json& entry = list.emplace_back();
        entry["name"] = valid_utf8(pair.name);
        entry["paired_by"] = pair.by == GroupPair::By::nothing
                                 ? Json()
                                 : Json(ways[static_cast<std::size_t>(pair.by)]);
        entry["before"] = side_json(pair.before, before);
        entry["after"] = side_json(pair.after, after);
    }
    return line(json);
}

std::string multi_trace_json(const MultiTrace& traces, std::size_t top) {
    Json json = summary_object(traces.overall(), "summary", 0);
    json["start_ns"] = nullptr;
    Json shared;
    add_host(shared, traces.traces().front().summary.host);
    Json list = Json::array();
    for (const auto& [file, summary] : traces.traces()) {
        Json& trace = list.emplace_back(summary_object(summary, "summary", 0));
        trace.erase("groups");
        trace["file"] = valid_utf8(file);
        for (const auto& member : shared.items())
            member.value() = if_known(trace[member.key()] == member.value(), member.value());
    }
    json.update(shared);
    const std::vector<const WorkloadRow*> rows = traces.rows();
    for (const WorkloadRow* row : std::span(rows).first(std::min(top, rows.size()))) {
        auto [file, summary] = traces.traces()[row->worst_trace];
        summary.truncated = !row->complete;
        Json& group = json["groups"].emplace_back(side_json(row->side, summary));
        group["workload"] = valid_utf8(row->workload);
        group["host"] = valid_utf8(summary.host.name);
        group["file"] = valid_utf8(file);
    }
    json["traces"] = std::move(list);
    return line(json);
}

std::vector<FieldValue> figures_of(const Summary& summary) {
    std::vector<FieldValue> stats;
    flatten(summary_object(summary, "summary", 0), "", stats);
    return stats;
}

std::vector<FieldValue> figures_of(const GroupSummary& group, const Summary& summary) {
    std::vector<FieldValue> stats;
    flatten(group_json(group, summary, summary.duration), "", stats);
    return stats;
}

std::string doctor_json(const DoctorReport& report) {
    Json json = object("doctor");
    json["traceable"] = report.traceable();
    add_host(json, report.host, report.model_known);
    for (const Check& check : report.checks) {
        Json& entry = json["checks"].emplace_back();
        entry["name"] = check.name;
        entry["result"] = name_of(check.result);
        entry["detail"] = valid_utf8(check.detail);
        entry["remedy"] = if_known(!check.remedy.empty(), valid_utf8(check.remedy));
    }
    return line(json);
}

std::string event_json(std::string_view type, const Fields& fields) {
    Json json = object(type);
    add(json, fields);
    return line(json);
}

std::string fields_json(const Fields& fields) {
    Json json = Json::object();
    add(json, fields);
    return json.dump(-1, ' ', true);
}

std::string json_text(std::string_view bytes) {
    return Json(valid_utf8(bytes)).dump(-1, ' ', true);
}

} // namespace ts
