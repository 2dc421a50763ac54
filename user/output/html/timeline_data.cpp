#include "output/html/timeline_data.hpp"

#include "base/units.hpp"
#include "output/html/packing.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;
using json::Json;

constexpr std::size_t heat_columns = 120;
constexpr std::size_t strip_cells = 40;
// With more stalls than this, their times are rounded to 0.1 ms, which halves their size.
constexpr std::uint64_t max_exact_stalls = 300'000;

std::int64_t us(Duration duration) {
    return duration / 1us;
}

// It rounds up, so that a small amount is still drawn.
std::int64_t thousandths(Duration part, Duration whole) {
    return std::llround(std::ceil(1000 * ratio(part, whole) - 1e-9));
}

void add_bins(Columns& columns, const GroupTimeline& group, Duration width) {
    for (const Bin& bin : group.bins) {
        columns["bins.mean"].add(thousandths(bin.used, width));
        columns["bins.peak"].add(bin.peak_millicores);
        columns["bins.stalled"].add(thousandths(bin.stalled, width));
        columns["bins.periods"].add(bin.periods);
        columns["bins.exhausted"].add(bin.exhausted_periods);
        columns["bins.runnable"].add(bin.runnable);
        columns["bins.slowest"].add(us(bin.slowest_request));
    }
}

void add_events(Columns& columns, const TimelineEvents& events, Time origin) {
    const auto add_start = [&](const std::string& list, Time start) {
        columns[list + ".start"].add_difference(us(start - origin));
    };
    const auto add_interval = [&](const std::string& list, Time start, Time end) {
        add_start(list, start);
        columns[list + ".length"].add(us(end - start));
    };
    for (const Period& one : events.periods) {
        add_interval("periods", one.start, one.end);
        columns["periods.used"].add(us(one.used));
        columns["periods.stalled"].add(one.kind != PeriodKind::ok ? 1 : 0);
    }
    for (const auto& [time, amount] : events.pool) {
        add_start("pool", time);
        columns["pool.value"].add(us(amount));
    }
    for (const auto& [time, threads] : events.runnable) {
        add_start("runnable", time);
        columns["runnable.value"].add(threads);
    }
    for (const Grant& one : events.grants) {
        add_start("grants", one.time);
        columns["grants.cpu"].add(one.cpu);
        columns["grants.returned"].add(one.kind == GrantKind::returned ? 1 : 0);
    }
    for (const Throttle& one : events.throttles) {
        add_interval("throttles", one.start, one.end);
        columns["throttles.cpu"].add(one.cpu);
    }
    for (const Freeze& one : events.freezes)
        add_interval("freezes", one.start, one.end);
    for (const TimelineRequest& one : events.requests) {
        add_interval("requests", one.start, one.start + one.latency);
        columns["requests.met"].add(one.met_stall_or_backlog ? 1 : 0);
    }
}

// A pod's row also has the stalls from before the pod had its container.
std::vector<Bin> stall_cells(const GroupSummary& group, const Report& report, Duration length,
                             std::size_t count) {
    const Time start = report.summary.start;
    std::vector<Bin> cells = report.timeline.resample(group.info.id, start, start + length, count);
    for (const MergedLimit& merged : group.merged_limits) {
        const std::vector<Bin> more =
            report.timeline.resample(merged.info.id, start, start + length, count);
        for (std::size_t cell = 0; cell < count; ++cell)
            cells[cell].merge(more[cell]);
    }
    return cells;
}

// Returns the width of a column. It is a whole number of bins, so that all cover the same time.
Duration add_heat_map(Columns& columns, const GroupSummary& group, const Report& report) {
    const Duration width = report.timeline.bin_width();
    const auto bins = static_cast<std::size_t>(report.summary.duration / width) + 1;
    const std::size_t bins_per_column = (bins + heat_columns - 1) / heat_columns;
    const std::size_t count = (bins + bins_per_column - 1) / bins_per_column;
    const Duration column_width = width * static_cast<Duration::rep>(bins_per_column);
    const std::vector<Bin> cells =
        stall_cells(group, report, column_width * static_cast<Duration::rep>(count), count);
    for (std::size_t column = 0; column < cells.size(); ++column) {
        for (std::size_t row = 0; row < Bin::lengths; ++row) {
            if (cells[column].stalls[row] == 0)
                continue;
            columns["heat.start"].add_difference(
                us(column_width * static_cast<Duration::rep>(column)));
            columns["heat.row"].add(static_cast<std::int64_t>(row));
            columns["heat.stalls"].add(cells[column].stalls[row]);
        }
    }
    return column_width;
}

GroupStalls all_stalls_of(const GroupSummary& group, const StallLog& log) {
    GroupStalls all = log.find(group.info.id);
    for (const MergedLimit& merged : group.merged_limits) {
        const GroupStalls& more = log.find(merged.info.id);
        all.stalls.insert(all.stalls.end(), more.stalls.begin(), more.stalls.end());
        all.episodes.insert(all.episodes.end(), more.episodes.begin(), more.episodes.end());
        all.dropped = all.dropped || more.dropped;
    }
    std::ranges::sort(all.stalls, {}, &LoggedStall::start);
    std::ranges::sort(all.episodes, {}, &LoggedEpisode::start);
    return all;
}

GroupStalls longest_stalls_of(const GroupSummary& group) {
    GroupStalls longest;
    for (const DatedStall& worst : group.stats.worst_stalls)
        longest.stalls.push_back(LoggedStall::of(worst.stall));
    std::ranges::sort(longest.stalls, {}, &LoggedStall::start);
    return longest;
}

std::int64_t first_stall_from(const GroupStalls& group, Time time) {
    return std::ranges::lower_bound(group.stalls, time, {}, &LoggedStall::start) -
           group.stalls.begin();
}

// Most stalls end at a refill, so the gaps between their ends repeat, and compress well. An episode
// is stored as its stalls and the little time that it has before and after them.
std::string packed_stalls(const GroupStalls& group, Time origin, Duration unit) {
    const auto units = [&](Duration time) { return (time + unit / 2) / unit; };
    Columns columns;
    for (const LoggedStall& stall : group.stalls) {
        const std::int64_t length = std::max<std::int64_t>(units(stall.end - stall.start), 1);
        columns["end"].add_difference(units(stall.end - origin));
        columns["length"].add(length);
        columns["notFrozen"].add(std::max<std::int64_t>(length - units(stall.frozen), 0));
        columns["runnable"].add(stall.runnable);
        columns["cpus"].add(stall.cpus);
        columns["truncated"].add(stall.truncated ? 1 : 0);
        columns["requests"].add(stall.requests);
        columns["slowest"].add(units(stall.slowest_request));
    }
    std::int64_t previous_end = 0;
    for (const LoggedEpisode& episode : group.episodes) {
        const std::int64_t first = first_stall_from(group, episode.start);
        const std::int64_t end = first_stall_from(group, episode.end);
        if (end <= first)
            continue;
        columns["episodes.skipped"].add(first - std::exchange(previous_end, end));
        columns["episodes.stalls"].add(end - first);
        columns["episodes.before"].add(units(group.stalls.begin()[first].start - episode.start));
        columns["episodes.after"].add(units(episode.end - group.stalls.begin()[end - 1].end));
        columns["episodes.requests"].add(static_cast<std::int64_t>(episode.requests));
    }
    return columns.packed();
}

} // namespace

void add_timeline(Json& json, const GroupSummary& summary, const Report& report) {
    const Timeline& timeline = report.timeline;
    const GroupTimeline& group = timeline.find(summary.info.id);
    const Time start = report.summary.start;
    const Duration duration = report.summary.duration;
    Columns columns;
    add_bins(columns, group, timeline.bin_width());
    for (const auto& [time, limit] : group.limits) {
        columns["limits.start"].add_difference(us(time - start));
        columns["limits.quota"].add(us(limit.quota.value_or(0ns)));
        columns["limits.period"].add(us(limit.period));
    }
    for (const Segment& segment : group.segments) {
        if (segment.dropped) {
            columns["dropped.start"].add_difference(us(segment.start - start));
            columns["dropped.length"].add(us(segment.end - segment.start));
        } else {
            add_events(columns, segment.events, start);
        }
    }
    json["heatWidth"] = us(add_heat_map(columns, summary, report));
    json["observed"] = us(summary.observed);
    json["firstBin"] = group.first_bin;
    json["series"] = columns.packed();
    for (const Bin& cell : stall_cells(summary, report, duration, strip_cells))
        json["strip"].push_back(thousandths(cell.stalled * strip_cells, duration));
}

StallPacker::StallPacker(const Summary& summary, const StallLog& log, std::size_t bytes)
    : summary_(summary), log_(log), bytes_left_(bytes) {
    std::uint64_t stalls = 0;
    for (const GroupSummary& group : summary.groups)
        stalls += group.stats.stalls.lengths.count();
    unit_ = stalls > max_exact_stalls ? 100us : 1us;
}

void StallPacker::add_stalls(Json& json, const GroupSummary& group) {
    GroupStalls kept = all_stalls_of(group, log_);
    std::string packed = kept.dropped ? "" : packed_stalls(kept, summary_.start, unit_);
    const bool has_all = !kept.dropped && (packed.size() <= bytes_left_ ||
                                           kept.stalls.size() <= GroupStats::max_worst_stalls);
    if (has_all) {
        bytes_left_ -= std::min(bytes_left_, packed.size());
    } else {
        kept = longest_stalls_of(group);
        packed = packed_stalls(kept, summary_.start, unit_);
    }
    json["hasAllStalls"] = has_all;
    json["stallUnit"] = us(unit_);
    json["stalls"] = std::move(packed);
    json["longestStalls"] = Json::array();
    for (const DatedStall& worst : group.stats.worst_stalls)
        json["longestStalls"].push_back(first_stall_from(kept, worst.stall.start));
    json["worstEpisodes"] = Json::array();
    for (const auto& [episode, wall_start] : group.stats.worst_episodes)
        json["worstEpisodes"].push_back({{"start", us(episode.start - summary_.start)},
                                         {"end", us(episode.end - summary_.start)},
                                         {"stalls", episode.stalls},
                                         {"stalled", us(episode.stalled)},
                                         {"requests", episode.requests.value_or(0)}});
}

} // namespace ts
