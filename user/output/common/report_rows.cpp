#include "output/common/report_rows.hpp"

#include "analysis/summary/verdict.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "output/common/labels.hpp"
#include "output/text/attribution.hpp"

namespace ts {
namespace {

constexpr std::size_t few = 3;

std::string throttled_share(std::uint64_t throttled, std::uint64_t periods) {
    return format_percent(
        periods > 0 ? static_cast<double>(throttled) / static_cast<double>(periods) : 0);
}

std::vector<std::string> dashboard(const GroupSummary& group) {
    const GroupStats& stats = group.stats;
    std::vector<std::string> parts{"usage " + usage_text(group)};
    if (stats.periods > 0) {
        parts.push_back(throttled_share(stats.throttled_periods, stats.periods) +
                        " of periods throttled");
        parts.push_back(format_duration(stats.grant_counters().kernel_time) +
                        " throttled, summed over CPUs");
    }
    for (const MergedLimit& merged_limit : group.merged_limits)
        parts.push_back(
            format("on {}, {} of periods", merged_limit_owner(merged_limit.info.identity),
                   throttled_share(merged_limit.throttled_periods, merged_limit.periods)));
    return parts;
}

std::vector<std::string> truth(const GroupSummary& group) {
    const DurationStats& stalls = group.stats.stalls;
    if (stalls.lengths.count() == 0)
        return {"no stalls"};
    return {format("frozen {} of the time",
                   format_percent(ratio(group.stats.freezes.total, group.observed))),
            format("{}, {} in all", format_count(stalls.lengths.count(), "stall"),
                   format_duration(stalls.total)),
            "p50 " + format_duration(stalls.at(50)), "p99 " + format_duration(stalls.at(99))};
}

std::vector<std::string> latency_parts(const GroupSummary& group) {
    if (!group.latency_stats)
        return {};
    const LatencyStats& latency_stats = *group.latency_stats;
    std::vector<std::string> parts{"p50 " + format_duration(latency_stats.latency.time_at(50)),
                                   "p99 " + format_duration(latency_stats.latency.time_at(99)),
                                   "max " + format_duration(latency_stats.latency.time_at(100)),
                                   format_count(latency_stats.latency.count(), "request")};
    if (latency_stats.unfinished > 0)
        parts.back() += format(", {} unfinished", latency_stats.unfinished);
    return parts;
}

std::vector<std::string> cgroup_parts(const CgroupTimes& cgroups, const GroupSummary& group,
                                      bool are_members) {
    const auto all = ranked(cgroups);
    const std::string prefix = group.info.identity.name + "/";
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < std::min(few, all.size()); ++i) {
        std::string name = name_of(all[i].first, all[i].second);
        name =
            printable(are_members && name.starts_with(prefix) ? name.substr(prefix.size()) : name);
        const ThreadTimes& share = all[i].second.times;
        parts.push_back(are_members
                            ? format("{} ran {}, stalled {}", name, format_duration(share.cpu),
                                     format_duration(share.stalled))
                            : format("{} about {}", name, format_duration(share.run_queue_wait)));
    }
    if (all.size() > few)
        parts.push_back(format("{} more", all.size() - few));
    return parts;
}

std::vector<std::string> worst_parts(const GroupStats& stats) {
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < std::min(few, stats.worst_stalls.size()); ++i) {
        const DatedStall& worst = stats.worst_stalls[i];
        parts.push_back(format("#{} {} {}", worst.number, format_time_of_day(worst.wall_start, 3),
                               format_duration(worst.stall.end - worst.stall.start)));
    }
    return parts;
}

} // namespace

std::string usage_text(const GroupSummary& group) {
    return format_millicores(group.stats.usage, group.observed) +
           (group.info.limit.quota
                ? format(" ({:.0f}%)", 100 * ratio(group.stats.usage, group.stats.allowance))
                : "");
}

Facts facts_of(const GroupSummary& group) {
    const Attribution& attribution = group.stats.attribution;
    Facts facts;
    const auto add = [&](std::string_view title, const std::vector<std::string>& parts) {
        if (!parts.empty())
            facts.emplace_back(title, parts);
    };
    add("limit", {format_limit(group.info.limit) + (group.removed ? ", since removed" : "")});
    add("dashboards", dashboard(group));
    add("in truth", truth(group));
    add("latency", latency_parts(group));
    const bool stalled = attribution.total.cpu_in_stalled_periods > Duration();
    add(stalled ? "spent it" : "ran",
        largest_thread_groups(attribution,
                              stalled ? &ThreadTimes::cpu_in_stalled_periods : &ThreadTimes::cpu));
    add("waited", largest_thread_groups(attribution, &ThreadTimes::stalled));
    const bool is_truncated =
        std::ranges::any_of(group.stats.worst_stalls, [&](const DatedStall& one) {
            return one.stall.truncated &&
                   20 * (one.stall.end - one.stall.start) > group.stats.stalls.total;
        });
    if (is_truncated)
        add("", {"(a wait counts whole, where it ends, and a stall spans an end of this time)"});
    add("members", cgroup_parts(attribution.members, group, true));
    if (attribution.total.run_queue_wait * 100 > group.stats.usage) {
        std::vector<std::string> parts = cgroup_parts(attribution.neighbours, group, false);
        if (!parts.empty())
            parts[0].insert(0, "behind ");
        parts.insert(parts.begin(),
                     format_duration(attribution.total.run_queue_wait) + " for a CPU");
        add("queued", parts);
    }
    add("worst", worst_parts(group.stats));
    return facts;
}

std::vector<const GroupSummary*> trouble_first(const Summary& summary) {
    std::vector<const GroupSummary*> groups;
    groups.reserve(summary.groups.size());
    for (const GroupSummary& group : summary.groups)
        groups.push_back(&group);
    std::stable_partition(groups.begin(), groups.end(), [&](const GroupSummary* group) {
        return is_trouble(verdict_of(*group, summary.complete()));
    });
    return groups;
}

} // namespace ts
