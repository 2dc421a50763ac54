// Words and figures are set here, as in the text report, so that the script has only to draw.
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "output/common/advice_wording.hpp"
#include "output/common/config_snippets.hpp"
#include "output/common/forecast_wording.hpp"
#include "output/common/labels.hpp"
#include "output/common/report_rows.hpp"
#include "output/html/report.hpp"
#include "output/json/helpers.hpp"
#include "output/text/attribution.hpp"
#include "output/text/comparison.hpp"
#include "output/text/histogram.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;
using json::Json;

constexpr std::size_t usual_groups = 250;
constexpr std::size_t heat_columns = 120;
constexpr std::size_t strip_cells = 40;

// Numbers, as one string: far quicker to write and to parse than as many JSON values.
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

// Never 0 for some.
long thousandths(Duration part, Duration whole) {
    return std::lround(std::ceil(1000 * ratio(part, whole) - 1e-9));
}

Json tiles_json(const GroupSummary& group) {
    const GroupStats& stats = group.stats;
    Json tiles = Json::array();
    const auto add = [&](const char* label, const std::string& text, double value) {
        tiles.push_back({{"label", label}, {"text", text}, {"value", value}});
    };
    const Limit& limit = group.info.limit;
    const double frozen = ratio(stats.freezes.total, group.observed);
    add("limit", format_limit_size(limit), ratio(limit.quota.value_or(0ns), limit.period));
    add("usage", usage_text(group), ratio(stats.usage, group.observed));
    add("periods throttled", format_percent(stats.throttled_share()), stats.throttled_share());
    add("time frozen", format_percent(frozen), frozen);
    add("stalls", std::to_string(stats.stalls.lengths.count()),
        static_cast<double>(stats.stalls.lengths.count()));
    add("stall p99", format_duration(stats.stalls.at(99)), ratio(stats.stalls.at(99), 1s));
    add("longest stall", format_duration(stats.stalls.at(100)), ratio(stats.stalls.at(100), 1s));
    return tiles;
}

Json histograms_json(const GroupSummary& group) {
    Json list = Json::array();
    for (std::size_t kind = 0; kind < histogram_names().size(); ++kind) {
        const Drawing drawing = drawing_of(static_cast<HistogramKind>(kind), group);
        Json bars = Json::array();
        std::size_t index = drawing.buckets->first();
        for (const std::uint64_t count : drawing.buckets->counts())
            bars.push_back(Json::array({trim(drawing.label(index++)), count}));
        if (!bars.empty())
            list.push_back({{"title", drawing.title}, {"bars", std::move(bars)}});
    }
    return list;
}

Json predictions_json(const Forecast& forecast) {
    Json goal_results = Json::array();
    for (const GoalResult& result : forecast.goal_results) {
        Json snippets = Json::array();
        for (const ConfigSnippet& snippet :
             for_detected_platform(snippets_for(result, forecast.replay.setting)))
            snippets.push_back(Json::array({snippet.platform, snippet.text}));
        goal_results.push_back({{"text", goal_sentence(result, forecast)},
                                {"met", result.met},
                                {"pastes", std::move(snippets)}});
    }
    return {{"goal", printable(forecast.goal)},
            {"answers", std::move(goal_results)},
            {"rows", forecast_rows(forecast)},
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
    return {us(segment.start - origin), periods.json(), pool.json(),    grants.json(),
            throttles.json(),           stalls.json(),  freezes.json(), runnable.json()};
}

void add_timeline(Json& json, GroupId id, const PageContents& contents) {
    const Timeline& timeline = contents.timeline;
    const GroupTimeline& its = timeline.find(id);
    const Time start = contents.summary.start;
    const Duration duration = contents.summary.duration;
    const Duration width = timeline.bin_width();
    Numbers bins;
    for (const Bin& bin : its.bins)
        bins.add(thousandths(bin.used, width), bin.peak_millicores, thousandths(bin.stalled, width),
                 thousandths(bin.frozen, width), bin.runnable);
    json["firstBin"] = its.first_bin;
    json["bins"] = bins.json();

    Numbers limits;
    for (const auto& [time, limit] : its.limits)
        limits.add(us(time - start), us(limit.quota.value_or(0ns)), us(limit.period));
    json["limits"] = limits.json();

    // Whole bins to a column, so that none gets more than its share.
    const auto bins_in_all = static_cast<std::size_t>(duration / width) + 1;
    const std::size_t across = (bins_in_all + heat_columns - 1) / heat_columns;
    const std::size_t columns = (bins_in_all + across - 1) / across;
    const Duration column_width = width * static_cast<Duration::rep>(across);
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
    for (const Segment& segment : its.segments) {
        if (segment.dropped)
            dropped.add(us(segment.start - start), us(segment.end - start));
        else
            segments.push_back(segment_json(segment, start));
    }
    json["dropped"] = dropped.json();
    json["segments"] = std::move(segments);
}

Json group_json(const GroupSummary& group, const PageContents& contents) {
    const Summary& summary = contents.summary;
    const Explanation explanation = explain(group, summary);
    const Attribution& attribution = group.stats.attribution;
    Json json{{"name", printable(group.info.identity.name)},
              {"path", printable(group.info.identity.path)},
              {"verdict", name_of(explanation.verdict)},
              {"trouble", is_trouble(explanation.verdict)},
              {"meaning", explanation.meaning},
              {"evidence", explanation.evidence},
              {"advice", explanation.advice},
              {"tiles", tiles_json(group)},
              {"facts", Json::array()},
              {"histograms", histograms_json(group)},
              {"spenders", thread_rows(roll_up(attribution, RollUp::thread, &ThreadTimes::cpu),
                                       summary.host.sees_waits)},
              {"waiters", thread_rows(roll_up(attribution, RollUp::thread, &ThreadTimes::stalled),
                                      summary.host.sees_waits)},
              {"worst", Json::array()}};
    for (const auto& [title, parts] : facts_of(group)) {
        if (title != "worst")
            json["facts"].push_back(Json::array({title, join(parts, " · ")}));
    }
    for (const DatedStall& worst : group.stats.worst_stalls)
        json["worst"].push_back(
            {{"text", format("#{} · {} · {}", worst.number,
                             format_duration(worst.stall.end - worst.stall.start),
                             format_time_of_day(worst.wall_start, 3))},
             {"start", us(worst.stall.start - summary.start)},
             {"end", us(worst.stall.end - summary.start)}});
    if (const auto found = contents.forecasts.find(group.info.id);
        found != contents.forecasts.end())
        json["forecast"] = predictions_json(found->second);
    add_timeline(json, group.info.id, contents);
    return json;
}

Json comparison_json(const Summary& before, const Summary& after, std::size_t most) {
    Json json{{"sources", Json::array({source_row("Before", before), source_row("After", after)})},
              {"pairs", Json::array()},
              {"unpaired", Json::array()}};
    std::vector<GroupPair> pairs = pair_groups(before, after);
    pairs.resize(std::min(pairs.size(), most));
    for (const GroupPair& pair : pairs) {
        if (pair.before && pair.after)
            json["pairs"].push_back(
                {{"title", pair_title(pair)},
                 {"rows", pair_rows(pair, before.complete(), after.complete())}});
        else
            json["unpaired"].push_back(unpaired_row(pair));
    }
    return json;
}

} // namespace

std::string page_data(const PageContents& contents) {
    const Summary& summary = contents.summary;
    std::vector<const GroupSummary*> groups = trouble_first(summary);
    const std::size_t most = contents.top.value_or(usual_groups);
    std::vector<std::string> warnings;
    if (!summary.complete())
        warnings.push_back(format("The figures are incomplete: {}.", format_missing_data(summary)));
    for (const std::string& caveat : summary.host.caveats)
        warnings.push_back(format("Less exact: {}.", printable(caveat)));
    if (summary.command && summary.command->failed())
        warnings.push_back(format_command(*summary.command) + ".");
    if (groups.size() > most)
        warnings.push_back(format("These are the {} worst of {} groups.", most, groups.size()));
    groups.resize(std::min(groups.size(), most));

    const Duration local = summary.wall_start.time_since_epoch() + zone_offset(summary.wall_start);
    Json json{{"source",
               format("{} on {}, from {} · {} · {} throttling", format_duration(summary.duration),
                      printable(summary.host.name), format_date_and_time(summary.wall_start),
                      format_count(summary.host.cpus, "CPU"), name_of(summary.host.model))},
              {"warnings", warnings},
              {"duration", std::max<std::int64_t>(us(summary.duration), 1)},
              {"timeOfDay", us(local % 24h)},
              {"binWidth", us(contents.timeline.bin_width())},
              {"groups", Json::array()}};
    for (const GroupSummary* group : groups)
        json["groups"].push_back(group_json(*group, contents));
    if (contents.before != nullptr)
        json["comparison"] = comparison_json(*contents.before, summary, most);
    return json.dump();
}

} // namespace ts
