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
#include "output/common/comparison_rows.hpp"
#include "output/common/config_snippets.hpp"
#include "output/common/forecast_wording.hpp"
#include "output/common/glossary.hpp"
#include "output/common/histogram_labels.hpp"
#include "output/common/report_rows.hpp"
#include "output/common/request_wording.hpp"
#include "output/json/helpers.hpp"
#include "output/text/multi_trace.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;
using json::Json;

constexpr std::size_t default_max_groups = 250;
constexpr std::size_t heat_columns = 120;
constexpr std::size_t strip_cells = 40;

// A list of numbers is kept as one string, which is much quicker to write and parse than an array.
class Numbers {
public:
    template <typename... Values> void add(Values... values) {
        ((text_ += std::to_string(values), text_ += ' '), ...);
    }
    [[nodiscard]] Json json() const { return trim(text_); }

private:
    std::string text_;
};

std::int64_t us(Duration duration) {
    return duration / 1us;
}

// It rounds up, so that a small amount is still drawn.
long thousandths(Duration part, Duration whole) {
    return std::lround(std::ceil(1000 * ratio(part, whole) - 1e-9));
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

Json recommendation_json(const RecommendationText& recommendation) {
    Json steps = Json::array();
    for (const RecommendationText::Step& step : recommendation.steps) {
        Json snippets = Json::array();
        for (const ConfigSnippet& snippet : step.snippets)
            snippets.push_back(Json::array({snippet.label, snippet.text}));
        steps.push_back({{"text", step.sentence}, {"snippets", std::move(snippets)}});
    }
    Json json;
    json["steps"] = std::move(steps);
    json["tables"] = recommendation.tables;
    json["notes"] = recommendation.notes;
    json["betterTrace"] = recommendation.better_trace.value_or("");
    return json;
}

Json predictions_json(const Forecast& forecast) {
    return {{"goal", printable(forecast.goal)},
            {"rows", forecast_rows(forecast)},
            {"legend", forecast_legend(forecast)},
            {"check", check_sentence(forecast)},
            {"notes", notes_of(forecast)}};
}

Json segment_json(const Segment& segment, Time origin) {
    const TimelineEvents& events = segment.events;
    const auto at = [&](Time time) { return us(time - segment.start); };
    Numbers periods;
    Numbers pool;
    Numbers grants;
    Numbers throttles;
    Numbers stalls;
    Numbers freezes;
    Numbers runnable;
    Numbers requests;
    for (const Period& one : events.periods)
        periods.add(at(one.start), us(one.end - one.start), us(one.used),
                    static_cast<int>(one.kind));
    for (const auto& [time, amount] : events.pool)
        pool.add(at(time), us(amount));
    for (const Grant& one : events.grants)
        grants.add(at(one.time), one.cpu, static_cast<int>(one.kind));
    for (const Throttle& one : events.throttles)
        throttles.add(at(one.start), us(one.end - one.start), one.cpu);
    for (const Stall& one : events.stalls)
        stalls.add(at(one.start), us(one.end - one.start));
    for (const Freeze& one : events.freezes)
        freezes.add(at(one.start), us(one.end - one.start));
    for (const auto& [time, threads] : events.runnable)
        runnable.add(at(time), threads);
    for (const TimelineRequest& one : events.requests)
        requests.add(at(one.start), us(one.latency), one.met_stall_or_backlog ? 1 : 0);
    return {us(segment.start - origin),
            periods.json(),
            pool.json(),
            grants.json(),
            throttles.json(),
            stalls.json(),
            freezes.json(),
            runnable.json(),
            requests.json()};
}

void add_timeline(Json& json, GroupId id, const Report& report) {
    const Timeline& timeline = report.timeline;
    const GroupTimeline& group_timeline = timeline.find(id);
    const Time start = report.summary.start;
    const Duration duration = report.summary.duration;
    const Duration width = timeline.bin_width();
    Numbers bins;
    for (const Bin& bin : group_timeline.bins)
        bins.add(thousandths(bin.used, width), bin.peak_millicores, thousandths(bin.stalled, width),
                 thousandths(bin.frozen, width), bin.runnable, us(bin.slowest_request));
    json["firstBin"] = group_timeline.first_bin;
    json["bins"] = bins.json();

    Numbers limits;
    for (const auto& [time, limit] : group_timeline.limits)
        limits.add(us(time - start), us(limit.quota.value_or(0ns)), us(limit.period));
    json["limits"] = limits.json();

    // Each column has a whole number of bins, so that all columns cover the same length of time.
    const auto bin_count = static_cast<std::size_t>(duration / width) + 1;
    const std::size_t bins_per_column = (bin_count + heat_columns - 1) / heat_columns;
    const std::size_t columns = (bin_count + bins_per_column - 1) / bins_per_column;
    const Duration column_width = width * static_cast<Duration::rep>(bins_per_column);
    const std::vector<Bin> cells = timeline.resample(
        id, start, start + column_width * static_cast<Duration::rep>(columns), columns);
    Numbers heat;
    for (std::size_t column = 0; column < cells.size(); ++column) {
        for (std::size_t row = 0; row < Bin::lengths; ++row) {
            if (cells[column].stalls[row] > 0)
                heat.add(column, row, cells[column].stalls[row]);
        }
    }
    json["heatWidth"] = us(column_width);
    json["heat"] = heat.json();
    Numbers strip;
    for (const Bin& cell : timeline.resample(id, start, start + duration, strip_cells))
        strip.add(thousandths(cell.stalled * strip_cells, duration));
    json["strip"] = strip.json();

    Numbers dropped;
    Json segments = Json::array();
    for (const Segment& segment : group_timeline.segments) {
        if (segment.dropped)
            dropped.add(us(segment.start - start), us(segment.end - start));
        else
            segments.push_back(segment_json(segment, start));
    }
    json["dropped"] = dropped.json();
    json["segments"] = std::move(segments);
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
              {"recommendation", recommendation_json(advice.recommendation)},
              {"tiles", tiles_json({group, summary})},
              {"measurements", Json::array()},
              {"histograms", histograms_json(group)},
              {"consumers", thread_rows(roll_up(attribution, RollUp::thread, &ThreadTimes::cpu),
                                        summary.host.measures_waits)},
              {"throttledThreads",
               thread_rows(roll_up(attribution, RollUp::thread, &ThreadTimes::stalled),
                           summary.host.measures_waits)},
              {"worst", Json::array()},
              {"episodes", Json::array()},
              {"hasLatency", group.stats.requests.has_latency()}};
    if (const auto answer = request_answer(group, summary.complete()))
        json["answer"] = {{"headline", answer->headline}, {"evidence", answer->evidence}};
    for (const DatedEpisode& worst : group.stats.worst_episodes)
        json["episodes"].push_back(
            {{"text", format("{} · {}", format_duration(worst.episode.end - worst.episode.start),
                             format_time_of_day(worst.wall_start, 3))},
             {"title", format_episode(worst)},
             {"start", us(worst.episode.start - summary.start)},
             {"end", us(worst.episode.end - summary.start)}});
    for (const ReportRow& row : report_rows(group)) {
        // The timeline has a button for each of the longest stalls.
        if (row.topic != ReportTopic::longest_stalls)
            json["measurements"].push_back(Json::array({row.title, join(row.parts, " · ")}));
    }
    for (const DatedStall& worst : group.stats.worst_stalls)
        json["worst"].push_back(
            {{"text", format("#{} · {} · {}", worst.number,
                             format_duration(worst.stall.end - worst.stall.start),
                             format_time_of_day(worst.wall_start, 3))},
             {"start", us(worst.stall.start - summary.start)},
             {"end", us(worst.stall.end - summary.start)}});
    if (assessment != nullptr && assessment->shows_forecast && assessment->forecast)
        json["forecast"] = predictions_json(*assessment->forecast);
    add_timeline(json, group.info.id, report);
    return json;
}

Json comparison_json(const Summary& before, const Summary& after, std::size_t max_groups) {
    Json json{{"sources", Json::array({source_row("Before", before), source_row("After", after)})},
              {"pairs", Json::array()},
              {"unpaired", Json::array()}};
    std::vector<GroupPair> pairs = pair_groups(before, after);
    pairs.resize(std::min(pairs.size(), max_groups));
    for (const GroupPair& pair : pairs) {
        if (pair.before && pair.after)
            json["pairs"].push_back({{"title", pair_title(pair)},
                                     {"change", latency_change_sentence(pair)},
                                     {"rows", pair_rows(pair, before, after)}});
        else
            json["unpaired"].push_back(unpaired_row(pair));
    }
    return json;
}

} // namespace

std::string page_data(const Report& report, const Summary* before, const ViewOptions& view) {
    const Summary& summary = report.summary;
    std::vector<const GroupSummary*> groups = trouble_first(summary);
    const std::size_t max_groups = view.top.value_or(default_max_groups);
    std::vector<std::string> warnings;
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
    if (groups.size() > max_groups)
        warnings.push_back(
            format("This page shows the {} worst of {} groups.", max_groups, groups.size()));
    groups.resize(std::min(groups.size(), max_groups));

    const Duration local = summary.wall_start.time_since_epoch() + zone_offset(summary.wall_start);
    Json json{{"source",
               format("{} on {}, from {} · {} · {} throttling", format_duration(summary.duration),
                      printable(summary.host.name), format_date_and_time(summary.wall_start),
                      format_count(summary.host.cpus, "CPU"), name_of(summary.host.model))},
              {"warnings", warnings},
              {"glossary", glossary_json()},
              {"duration", std::max<std::int64_t>(us(summary.duration), 1)},
              {"timeOfDay", us(local % 24h)},
              {"binWidth", us(report.timeline.bin_width())},
              {"groups", Json::array()}};
    for (const GroupSummary* group : groups)
        json["groups"].push_back(group_json(*group, report));
    if (report.all_traces != nullptr && !groups.empty()) {
        const MultiTraceTable table = multi_trace_table(*report.all_traces);
        json["allTraces"] = {{"rows", table.rows},
                             {"notes", table.footnotes + table.sources},
                             {"lead", worst_trace_sentence(*report.all_traces)}};
    }
    if (before != nullptr)
        json["comparison"] = comparison_json(*before, summary, max_groups);
    return json.dump();
}

} // namespace ts
