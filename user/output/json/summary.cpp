#include "base/text.hpp"
#include "output/json/helpers.hpp"
#include "output/json/objects.hpp"

#include <span>

namespace ts {
namespace {

using namespace json;

Json command_json(const CommandResult& command) {
    Json json;
    json["argv"] = text_list(command.arguments);
    json["exit_status"] =
        if_known(command.exit_status.has_value(), command.exit_status.value_or(0));
    json["signal"] = if_known(command.signal.has_value(), command.signal.value_or(0));
    json["ended_by_tracer"] = command.ended_by_tracer;
    return json;
}

Json side_json(const std::optional<CombinedGroup>& side, const Summary& summary) {
    if (!side)
        return {};
    Json json = group_object({side->merged, summary, side->merged.observed});
    json["replicas"] = side->groups;
    json["present_ns"] = ns(side->merged.observed);
    return json;
}

Json paired_by(GroupPair::By by) {
    switch (by) {
    case GroupPair::By::workload:
        return "workload";
    case GroupPair::By::name:
        return "name";
    case GroupPair::By::path:
        return "path";
    case GroupPair::By::sole_group:
        return "sole_group";
    case GroupPair::By::nothing:
        break;
    }
    return {};
}

Json latency_change_json(const GroupPair& pair) {
    const std::optional<Trend> change = latency_change(pair);
    if (!change)
        return {};
    return *change == Trend::better ? "better" : *change == Trend::worse ? "worse" : "same";
}

} // namespace

Json json::summary_object(const Summary& summary, std::string_view type, std::size_t top) {
    Json json;
    FieldCopier fields(json, summary);
    fields.copy_through("type");
    json["type"] = type;
    add_host(json, summary.host);
    fields.copy_rest();
    if (summary.command)
        json["command"] = command_json(*summary.command);
    Json& groups = json["groups"] = Json::array();
    for (std::size_t i = 0; i < std::min(top, summary.groups.size()); ++i)
        groups.push_back(group_object({summary.groups[i], summary}));
    return json;
}

std::string summary_json(const Summary& summary, std::string_view type, std::size_t top,
                         const Assessments& assessments) {
    // The groups come last, and are written one at a time, because a JSON tree takes many times the
    // memory of its text.
    std::string text = line(summary_object(summary, type, 0));
    text.resize(text.rfind(']'));
    for (std::size_t i = 0; i < std::min(top, summary.groups.size()); ++i) {
        text += i > 0 ? "," : "";
        const Json group = group_object({summary.groups[i], summary},
                                        find_assessment(assessments, summary.groups[i].info.id));
        text += line(group);
        text.pop_back();
    }
    text += "]}\n";
    return text;
}

std::string comparison_json(const Summary& before, const Summary& after, std::size_t top) {
    const std::vector<GroupPair> pairs = pair_groups(before, after);
    Json json = summary_object(after, "summary", top);
    json["against"] = summary_object(before, "summary", top);
    Json& list = json["pairs"] = Json::array();
    for (const GroupPair& pair : std::span(pairs).first(std::min(top, pairs.size()))) {
        Json& entry = list.emplace_back();
        entry["name"] = valid_utf8(pair.name);
        entry["paired_by"] = paired_by(pair.by);
        entry["latency_change"] = latency_change_json(pair);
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
        Json& group = json["groups"].emplace_back(side_json(row->combined, summary));
        group["workload"] = valid_utf8(row->workload);
        group["host"] = valid_utf8(summary.host.name);
        group["file"] = valid_utf8(file);
    }
    json["traces"] = std::move(list);
    return line(json);
}

} // namespace ts
