#include "output/common/report_rows.hpp"

#include "advice/advice.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "output/common/attribution_rows.hpp"
#include "output/common/kubectl_plugin.hpp"
#include "output/profile/wording.hpp"

#include <utility>

namespace ts {
namespace {

using Parts = std::vector<std::string>;

constexpr std::size_t max_listed = 3;

std::string throttled_share(std::uint64_t throttled, std::uint64_t periods) {
    return format_percent(
        periods > 0 ? static_cast<double>(throttled) / static_cast<double>(periods) : 0);
}

Parts usage(const GroupSummary& group) {
    const GroupStats& stats = group.stats;
    return {format_millicores(stats.usage, group.observed) +
            (group.info.limit.quota
                 ? format(" ({:.0f}% of the limit)", 100 * ratio(stats.usage, stats.allowance))
                 : "")};
}

Parts kernel_counters(const GroupSummary& group) {
    const GroupStats& stats = group.stats;
    Parts parts;
    if (stats.periods > 0)
        parts = {throttled_share(stats.throttled_periods, stats.periods) +
                     " of periods throttled (dashboards show this)",
                 format_duration(stats.grant_counters().kernel_time) + ", summed over CPUs"};
    for (const MergedLimit& merged : group.merged_limits)
        parts.push_back(format("{} of periods throttled on {}",
                               throttled_share(merged.throttled_periods, merged.periods),
                               merged_limit_owner(merged.info.identity)));
    return parts;
}

Parts stalls(const GroupSummary& group) {
    const DurationStats& stalls = group.stats.stalls;
    if (stalls.lengths.count() == 0)
        return {"none"};
    return {format("{} took {} of the {} traced", format_count(stalls.lengths.count(), "stall"),
                   format_duration(stalls.total), format_duration(group.observed)),
            "length p50 " + format_duration(stalls.at(50)),
            "p99 " + format_duration(stalls.at(99))};
}

Parts freezes(const GroupSummary& group) {
    if (group.stats.stalls.lengths.count() == 0)
        return {};
    return {format("frozen {} of the time (the limit let no thread run)",
                   format_percent(ratio(group.stats.freezes.total, group.observed)))};
}

Parts percentiles(const Percentiles& values) {
    if (values.count() == 0)
        return {};
    return {"p50 " + format_duration(values.time_at(50)),
            "p99 " + format_duration(values.time_at(99)),
            "max " + format_duration(values.time_at(100))};
}

Parts simulated_latency(const LatencyStats& jobs) {
    Parts parts = percentiles(jobs.latency);
    parts.push_back(format_count(jobs.latency.count(), "request"));
    if (jobs.unfinished > 0)
        parts.back() += format(", {} unfinished", jobs.unfinished);
    return parts;
}

Parts worst_episodes(const GroupStats& stats) {
    // An episode of one stall says no more than the row of the longest stalls.
    if (stats.worst_episodes.empty() ||
        (stats.worst_episodes.front().episode.stalls == 1 && stats.requests.is_empty()))
        return {};
    return {format_episode(stats.worst_episodes.front())};
}

Parts cpu_consumers(const Attribution& attribution) {
    if (attribution.total.cpu_in_stalled_periods == Duration())
        return largest_thread_groups(attribution, &ThreadTimes::cpu, "ran", "the CPU time");
    return largest_thread_groups(attribution, &ThreadTimes::cpu_in_stalled_periods, "ran",
                                 "the CPU time in periods with a stall");
}

Parts throttled_threads(const GroupStats& stats) {
    Parts parts = largest_thread_groups(stats.attribution, &ThreadTimes::stalled, "waited",
                                        "the summed wait for quota");
    // A wait is counted, whole, at the time when it ends.
    if (std::ranges::any_of(stats.worst_stalls, [&](const DatedStall& one) {
            return one.stall.truncated &&
                   20 * (one.stall.end - one.stall.start) > stats.stalls.total;
        }))
        parts.emplace_back("(not exact, because a stall lies partly outside this time range)");
    return parts;
}

template <typename Describe> Parts cgroup_parts(const CgroupTimes& cgroups, Describe describe) {
    const auto all = ranked(cgroups);
    Parts parts;
    for (std::size_t i = 0; i < std::min(max_listed, all.size()); ++i)
        parts.push_back(describe(cgroup_name(all[i].first, all[i].second), all[i].second.times));
    if (all.size() > max_listed)
        parts.push_back(format("{} more", all.size() - max_listed));
    return parts;
}

Parts child_cgroups(const GroupSummary& group) {
    const std::string prefix = group.info.identity.name + "/";
    return cgroup_parts(
        group.stats.attribution.members, [&](std::string_view name, const ThreadTimes& times) {
            name.remove_prefix(name.starts_with(prefix) ? prefix.size() : 0);
            return format("{}{}: its threads ran {} in total and waited {}", printable(name),
                          group.info.limit.quota ? " shares this limit" : "",
                          format_duration(times.cpu), format_duration(times.stalled));
        });
}

Parts run_queue_latency(const GroupStats& stats) {
    const ThreadTimes& waits = stats.attribution.total;
    const char* remark = mostly_waits_for_own_threads(stats) ? ", mostly behind each other"
                         : waits.run_queue_wait < waits.stalled
                             ? ", less than they waited for quota"
                             : "";
    return {format("threads waited {} for a free CPU (summed){}",
                   format_duration(waits.run_queue_wait), remark)};
}

Parts noisy_neighbours(const Attribution& attribution) {
    bool is_first = true;
    return cgroup_parts(
        attribution.neighbours, [&](std::string_view name, const ThreadTimes& times) {
            const std::string who = name == root_cgroup_name ? "the node itself" : printable(name);
            const std::string wait = format_duration(times.run_queue_wait);
            return std::exchange(is_first, false)
                       ? format("{} had the CPU for about {} of that wait", who, wait)
                       : format("{} for {}", who, wait);
        });
}

Parts longest_stalls(const GroupStats& stats) {
    constexpr std::size_t max_on_one_line = 2;
    Parts parts;
    for (std::size_t i = 0; i < std::min(max_on_one_line, stats.worst_stalls.size()); ++i) {
        const DatedStall& worst = stats.worst_stalls[i];
        parts.push_back(format("{} at {}", format_duration(worst.stall.end - worst.stall.start),
                               format_time_of_day(worst.wall_start, 3)));
        if (!is_for_kubectl_plugin())
            parts.back() += format(" ({}--stall {})", i == 0 ? "see " : "", worst.number);
    }
    return parts;
}

} // namespace

Parts latency_parts(const GroupSummary& group) {
    const RequestStats& requests = group.stats.requests;
    if (group.latency_stats)
        return simulated_latency(*group.latency_stats);
    if (requests.source == RequestSource::none)
        return {};
    if (requests.is_empty())
        return {requests.source == RequestSource::log ? "the log has no request for this group"
                                                      : "it served no request over TCP"};
    if (!requests.has_latency() && requests.unpaired > 0)
        return {"unknown, because requests overlap", format_count(requests.unpaired, "arrival")};
    Parts parts = percentiles(requests.latency);
    parts.push_back(format_count(requests.latency.count(), "request") +
                    (requests.source == RequestSource::log ? " in the log" : ""));
    if (requests.unanswered > 0)
        parts.push_back(format("{} more got no reply", requests.unanswered));
    return parts;
}

std::string format_episode(const DatedEpisode& dated) {
    const Episode& episode = dated.episode;
    return format("{}{} from {}, with {} of {} in total{}", episode.truncated ? "at least " : "",
                  format_duration(episode.end - episode.start),
                  format_time_of_day(dated.wall_start, 3), format_count(episode.stalls, "stall"),
                  format_duration(episode.stalled),
                  episode.requests.value_or(0) > 0
                      ? " and " + format_count(episode.requests.value_or(0), "request")
                      : "");
}

std::vector<ReportRow> report_rows(const GroupSummary& group) {
    const GroupStats& stats = group.stats;
    std::vector<ReportRow> rows;
    const auto add = [&](ReportTopic topic, std::string_view title, Parts parts) {
        if (!parts.empty())
            rows.push_back({topic, title, std::move(parts)});
    };
    add(ReportTopic::limit, "limit",
        {format_limit(group.info.limit) +
         (group.removed ? ", and the group was later removed" : "")});
    add(ReportTopic::usage, "average usage", usage(group));
    add(ReportTopic::kernel_counters, "kernel counters", kernel_counters(group));
    add(ReportTopic::stalls, "stalls", stalls(group));
    add(ReportTopic::freezes, "freezes", freezes(group));
    add(ReportTopic::latency, "request latency", latency_parts(group));
    add(ReportTopic::unread, "unread in socket", percentiles(stats.requests.unread));
    add(ReportTopic::cpu_consumers, "CPU consumers", cpu_consumers(stats.attribution));
    add(ReportTopic::busiest_functions, "busiest functions", busiest_function_parts(group));
    add(ReportTopic::stacks, "stacks", stack_parts(group));
    add(ReportTopic::throttled_threads, "throttled threads", throttled_threads(stats));
    add(ReportTopic::child_cgroups, "child cgroups", child_cgroups(group));
    if (stats.attribution.total.run_queue_wait * 100 > stats.usage) {
        add(ReportTopic::run_queue_latency, "run-queue latency", run_queue_latency(stats));
        add(ReportTopic::noisy_neighbours, "noisy neighbours", noisy_neighbours(stats.attribution));
    }
    add(ReportTopic::worst_episodes, "worst episode", worst_episodes(stats));
    add(ReportTopic::longest_stalls, "longest stalls", longest_stalls(stats));
    return rows;
}

} // namespace ts
