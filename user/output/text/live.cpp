#include "output/text/live.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "output/common/labels.hpp"
#include "output/profile/wording.hpp"
#include "output/text/histogram.hpp"
#include "output/text/sections.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace ts {
namespace {

constexpr std::size_t groups_per_interval = 3;
constexpr std::size_t groups_in_total = 10;

using namespace colour;

bool has_stalled(const GroupSummary& group) {
    return group.stats.stalls.lengths.count() > 0;
}

bool is_active(const GroupSummary& group) {
    return has_stalled(group) || group.stats.usage.count() > 0;
}

bool is_limited(const GroupSummary& group) {
    return group.info.limit.quota.has_value();
}

double share_of_limit(const GroupSummary& group) {
    const Limit& limit = group.info.limit;
    return limit.quota
               ? ratio(group.stats.usage, group.observed) / ratio(*limit.quota, limit.period)
               : 0;
}

std::string use_text(const GroupSummary& group) {
    const std::string millicores = format_millicores(group.stats.usage, group.observed);
    if (group.had_other_limits())
        return format("(it changed)   using {}", millicores);
    return is_limited(group) ? format("  using {:.0f}% of it", 100 * share_of_limit(group))
                             : "  using " + millicores;
}

std::vector<std::string> stall_parts(const GroupSummary& group, Duration elapsed) {
    const GroupStats& stats = group.stats;
    std::vector<std::string> parts;
    if (!has_stalled(group)) {
        parts.emplace_back("no stalls");
    } else {
        if (stats.periods > 0)
            parts.push_back(format("{} of periods stalled",
                                   format_percent(static_cast<double>(stats.stalled_periods) /
                                                  static_cast<double>(stats.periods))));
        if (stats.freezes.lengths.count() > 0) {
            parts.push_back(format("frozen {} of the time",
                                   format_percent(ratio(stats.freezes.total, elapsed))));
            parts.push_back("longest freeze " + format_duration(stats.freezes.at(100)));
        } else {
            parts.emplace_back("never frozen");
            parts.push_back("longest stall " + format_duration(stats.stalls.at(100)));
        }
    }
    if (stats.max_runnable > 0)
        parts.push_back(format("up to {} runnable", format_count(stats.max_runnable, "thread")));
    return parts;
}

std::string totals_text(const GroupStats& stats, std::size_t width) {
    const DurationStats& stalls = stats.stalls;
    return wrap_parts({format("{}, {} in total", format_count(stalls.lengths.count(), "stall"),
                              format_duration(stalls.total)),
                       "p50 " + format_duration(stalls.at(50)),
                       "p99 " + format_duration(stalls.at(99)),
                       "longest " + format_duration(stalls.at(100))},
                      width) +
           wrap_parts({format("cpu.stat: {} of {} throttled", stats.throttled_periods,
                              format_count(stats.periods, "period")),
                       format_duration(stats.grant_counters().kernel_time) +
                           " throttled, summed over CPUs"},
                      width);
}

std::string requests_text(const GroupSummary& group, std::size_t width) {
    const RequestStats& requests = group.stats.requests;
    if (requests.is_empty())
        return {};
    std::vector<std::string> parts = latency_parts(group);
    parts.front() = "latency " + parts.front();
    if (requests.has_latency())
        parts.push_back(format("{} met a stall or its backlog", requests.affected.count()));
    else if (requests.unpaired > 0)
        parts.push_back("unread for p99 " + format_duration(requests.unread.time_at(99)));
    return wrap_parts(parts, width);
}

std::string merged_limits_text(const GroupSummary& group, std::size_t width) {
    std::string text;
    for (const MergedLimit& merged_limit : group.merged_limits)
        text += wrap_parts(
            {format("the same limit on {}: {} of {} throttled",
                    merged_limit_owner(merged_limit.info.identity), merged_limit.throttled_periods,
                    format_count(merged_limit.periods, "period")),
             format_duration(merged_limit.kernel_time) + " throttled"},
            width);
    return text;
}

std::string per_cpu_text(const GroupStats& stats) {
    constexpr auto layout = "  {:>3}  {:>7}  {:>7}  {:>7}  {:>9}  {:>9}  {:>9}  {:>9}\n";
    std::string rows;
    for (Cpu cpu = 0; cpu < stats.by_cpu.size(); ++cpu) {
        const GrantCounters& queue = stats.by_cpu[cpu];
        if (queue.grants() + queue.throttles > 0)
            rows += format(layout, cpu, queue.slices, queue.refills, queue.returns,
                           format_duration(queue.granted), format_duration(queue.returned),
                           queue.throttles, format_duration(queue.kernel_time));
    }
    if (rows.empty())
        return rows;
    return "\n" +
           format(layout, "CPU", "slices", "refills", "returns", "granted", "returned", "throttles",
                  "cpu.stat") +
           rows;
}

std::string code_text(const GroupSummary& group, std::size_t width) {
    std::vector<std::string> parts = busiest_function_parts(group);
    if (parts.empty())
        return format("  {}, which is too few to say which code ran\n",
                      format_count(group.profile->samples().in(), "sample"));
    parts.front().insert(0, "busiest functions: ");
    std::string text = wrap_parts(parts, width);
    for (const std::string& sentence : difference_sentences(*group.profile))
        text += wrap(sentence, width, "  ");
    return text;
}

// `time` is empty for the total.
std::string group_text(const GroupSummary& group, const Summary& summary, const std::string& time,
                       const ViewOptions& view) {
    std::string text = format(
        "{}{}{}   limit {} {}\n", time, paint(printable(group.info.identity.name), bold, view),
        group.removed ? " (removed)" : "", format_limit(group.info.limit), use_text(group));
    const std::string parts = wrap_parts(stall_parts(group, summary.duration), view.width);
    text += has_stalled(group) ? paint(parts, yellow, view) : parts;
    if (time.empty() && has_stalled(group))
        text += totals_text(group.stats, view.width) + merged_limits_text(group, view.width);
    text += requests_text(group, view.width);
    if (time.empty() && group.profile)
        text += code_text(group, view.width);
    text += histograms_text(
        group,
        view.histograms.value_or(
            std::vector{HistogramKind::latency, HistogramKind::stall, HistogramKind::exhausted}),
        view.width);
    if (view.per_thread)
        text += threads_text(group.stats.attribution, summary.host.measures_waits);
    if (view.per_cpu)
        text += per_cpu_text(group.stats);
    return text + "\n";
}

std::string groups_text(const Summary& summary, const std::vector<const GroupSummary*>& groups,
                        std::size_t top, const std::string& time, const ViewOptions& view) {
    const auto shown = std::span(groups).first(std::min(top, groups.size()));
    const auto rest = std::span(groups).subspan(shown.size());
    std::string text;
    for (const GroupSummary* group : shown)
        text += group_text(*group, summary, time, view);
    if (!rest.empty())
        text += format("{}and {}, of which {} stalled; --top {} shows them\n\n", time,
                       format_count(rest.size(), "more group"),
                       std::ranges::count_if(rest, [](auto* one) { return has_stalled(*one); }),
                       groups.size());
    return text;
}

std::string no_stalls_text(const Summary& summary) {
    const auto limited =
        static_cast<std::size_t>(std::ranges::count_if(summary.groups, is_limited));
    if (limited == 0)
        return summary.groups.empty() ? "no selected cgroup has a CPU limit"
                                      : "no stalls, and no CPU limit now";
    std::string text = format("no stalls{} in {}", summary.complete() ? "" : " seen",
                              format_count(limited, "limited group"));
    const GroupSummary& closest = *std::ranges::max_element(summary.groups, {}, share_of_limit);
    if (share_of_limit(closest) > 0)
        text += format(" · {} is using {:.0f}% of its limit", printable(closest.info.identity.name),
                       100 * share_of_limit(closest));
    return text;
}

} // namespace

std::string interval_text(const Summary& interval, const ViewOptions& view) {
    const std::string time = format_time_of_day(interval.wall_start + interval.duration) + "  ";
    // A group that did not stall is shown if the user asked for its usage or its grants.
    const bool asked =
        view.per_cpu || view.per_thread || (view.histograms && !view.histograms->empty());
    std::vector<const GroupSummary*> groups;
    for (const GroupSummary& group : interval.groups) {
        if (has_stalled(group) || !group.stats.requests.is_empty() ||
            (is_active(group) && (asked || !is_limited(group))))
            groups.push_back(&group);
    }
    const std::string losses = interval.complete() ? "" : time + loss_text(interval, view);
    if (groups.empty())
        return losses + time + no_stalls_text(interval) + "\n";
    return losses +
           groups_text(interval, groups, view.top.value_or(groups_per_interval), time, view);
}

std::string total_text(const Summary& total, const ViewOptions& view) {
    std::string text = paint(format("Total over {}, from {}", format_duration(total.duration),
                                    format_date_and_time(total.wall_start)),
                             bold, view);
    if (std::ranges::none_of(total.groups, has_stalled))
        text += ": " + no_stalls_text(total);
    text += "\n\n";

    std::vector<const GroupSummary*> groups;
    for (const GroupSummary& group : total.groups)
        groups.push_back(&group);
    text += groups_text(total, groups, view.top.value_or(groups_in_total), "", view);
    return with_footnotes(text, total, view);
}

} // namespace ts
