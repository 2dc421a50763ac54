// All sentences and figures are formatted here, as for the text report, and the script only draws.
#include "output/html/report_data.hpp"

#include "advice/ranking.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "domain/enum_names.hpp"
#include "output/common/advice_wording.hpp"
#include "output/common/attribution_rows.hpp"
#include "output/common/glossary.hpp"
#include "output/common/histogram_labels.hpp"
#include "output/common/report_rows.hpp"
#include "output/common/request_wording.hpp"
#include "output/html/advice_data.hpp"
#include "output/html/comparison_data.hpp"
#include "output/html/profile_data.hpp"
#include "output/html/timeline_data.hpp"
#include "output/text/multi_trace.hpp"
#include "output/text/report.hpp"
#include "simulator/simulation.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;
using json::Json;

constexpr std::size_t default_max_groups = 250;

std::int64_t us(Duration duration) {
    return duration / 1us;
}

Json tiles_json(const GroupResult& result) {
    Json tiles = Json::array();
    const auto add = [&](const char* label, const char* name, std::string text = {}) {
        const double value = number_of(result, name);
        if (text.empty())
            text = format_field_value(value, fields_of<GroupResult>().at(name).unit);
        tiles.push_back({{"label", label}, {"text", text}, {"value", value}});
    };
    add("limit", "limit_millicores", format_limit_size(result.group.info.limit));
    add("usage", "usage_millicores", format_usage(result.group));
    add("periods throttled", "throttled_period_share");
    add("time stalled", "stalled_time_share");
    add("time frozen", "frozen_time_share");
    add("stalls", "stalls.count");
    add("stall p99", "stalls.p99_ns");
    add("longest stall", "stalls.max_ns");
    return tiles;
}

const char* css_class_of(Severity severity) {
    switch (severity) {
    case Severity::trouble:
        return "trouble";
    case Severity::fine:
        return "fine";
    case Severity::unknown:
        break;
    }
    return "unknown";
}

Json glossary_json() {
    const Glossary& words = glossary();
    Json terms = Json::array();
    for (const Glossary::Term& term : words.terms)
        terms.push_back(Json::array({term.word, term.meaning}));
    return {{"introduction", words.introduction}, {"drawing", words.drawing}, {"terms", terms}};
}

Json histograms_json(const GroupSummary& group) {
    Json list = Json::array();
    for (std::size_t kind = 0; kind < histogram_names().size(); ++kind) {
        const LabelledHistogram histogram =
            labelled_histogram(static_cast<HistogramKind>(kind), group);
        Json bars = Json::array();
        std::size_t index = histogram.buckets->first();
        for (const std::uint64_t count : histogram.buckets->counts())
            bars.push_back(Json::array({trim(histogram.label(index++)), count}));
        if (!bars.empty())
            list.push_back({{"title", histogram.title}, {"bars", std::move(bars)}});
    }
    return list;
}

Json group_json(const GroupSummary& group, const Report& report) {
    const Summary& summary = report.summary;
    const Assessment* assessment = find_assessment(report.assessments, group.info.id);
    const AdviceText advice = explain(group, summary, assessment);
    const Attribution& attribution = group.stats.attribution;
    Json json{{"name", printable(group.info.identity.name)},
              {"path", printable(group.info.identity.path)},
              {"verdict", advice.verdict.label},
              {"severity", css_class_of(advice.verdict.severity)},
              {"meaning", advice.meaning},
              {"evidence", advice.evidence},
              {"tiles", tiles_json({group, summary})},
              {"measurements", Json::array()},
              {"histograms", histograms_json(group)},
              {"consumers", thread_rows(roll_up(attribution, RollUp::thread, &ThreadTimes::cpu),
                                        summary.host.measures_waits)},
              {"throttledThreads",
               thread_rows(roll_up(attribution, RollUp::thread, &ThreadTimes::stalled),
                           summary.host.measures_waits)},
              {"hasRequests", !group.stats.requests.is_empty()},
              {"hasLatency", group.stats.requests.has_latency()}};
    if (const auto answer = request_answer(group, summary.complete()))
        json["answer"] = {{"headline", answer->headline}, {"evidence", answer->evidence}};
    for (const ReportRow& row : report_rows(group)) {
        // The timeline has a table of the longest stalls.
        if (row.topic != ReportTopic::longest_stalls)
            json["measurements"].push_back(Json::array({row.title, join(row.parts, " · ")}));
    }
    add_advice(json, group, advice, assessment);
    add_timeline(json, group, report);
    return json;
}

std::vector<std::string> warnings_of(const Report& report, const Summary* before) {
    const Summary& summary = report.summary;
    std::vector<std::string> warnings;
    for (const std::string& sentence : report.source.unmatched)
        warnings.push_back(sentence + ".");
    if (!summary.complete())
        warnings.push_back(format("The figures are incomplete: {}.", format_missing_data(summary)));
    for (const std::string& caveat : caveats_of(summary))
        warnings.push_back(caveat + ".");
    if (before != nullptr) {
        for (const std::string& caveat : before->host.caveats)
            warnings.push_back(format("Caveat on the earlier trace: {}.", printable(caveat)));
    }
    if (summary.command && summary.command->failed())
        warnings.push_back(format_command(*summary.command) + ".");
    return warnings;
}

} // namespace

std::string page_data(const Report& report, const Summary* before, const ViewOptions& view) {
    const Summary& summary = report.summary;
    std::vector<const GroupSummary*> groups = trouble_first(summary);
    const std::size_t max_groups = view.top.value_or(default_max_groups);
    std::vector<std::string> warnings = warnings_of(report, before);
    if (groups.size() > max_groups)
        warnings.push_back(
            format("This page shows the {} worst of {} groups.", max_groups, groups.size()));
    groups.resize(std::min(groups.size(), max_groups));

    Json json{{"source",
               format("{} on {}, from {} · {} · {} throttling", format_duration(summary.duration),
                      printable(summary.host.name), format_date_and_time(summary.wall_start),
                      format_count(summary.host.cpus, "CPU"), name_of(summary.host.model))},
              {"file", file_label(report.source.file)},
              {"isSimulated", summary.host.name == simulator::host_name},
              {"hasStacks", summary.host.sample_interval > Duration()},
              {"warnings", warnings},
              {"whyNoGroups", no_groups_sentence(report.source.unmatched)},
              {"glossary", glossary_json()},
              {"duration", std::max<std::int64_t>(us(summary.duration), 1)},
              {"start", us(summary.wall_start.time_since_epoch())},
              {"zoneOffset", us(zone_offset(summary.wall_start))},
              {"zone", format_zone(summary.wall_start)},
              {"binWidth", us(report.timeline.bin_width())},
              {"groups", Json::array()}};
    StallPacker packer(summary, report.stalls);
    const std::size_t max_boxes = boxes_per_group(groups);
    for (const GroupSummary* group : groups) {
        json["groups"].push_back(group_json(*group, report));
        packer.add_stalls(json["groups"].back(), *group);
        if (group->profile)
            json["groups"].back()["profile"] = flame_graph_json(*group, summary, max_boxes);
    }
    if (report.all_traces != nullptr && !groups.empty()) {
        const MultiTraceTable table = multi_trace_table(*report.all_traces);
        json["allTraces"] = {{"rows", table.rows},
                             {"notes", table.footnotes + table.sources},
                             {"lead", worst_trace_sentence(*report.all_traces)}};
    }
    if (before != nullptr)
        json["comparison"] = comparison_json(*before, report, max_groups);
    return json.dump();
}

} // namespace ts
