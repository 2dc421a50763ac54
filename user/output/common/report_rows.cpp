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
    return show_share(periods > 0 ? static_cast<double>(throttled) / static_cast<double>(periods)
                                  : 0);
}

std::vector<std::string> dashboard(const GroupSummary& group) {
    const Figures& figures = group.figures;
    std::vector<std::string> parts{"usage " + usage_text(group)};
    if (figures.periods > 0) {
        parts.push_back(throttled_share(figures.throttled_periods, figures.periods) +
                        " of periods throttled");
        parts.push_back(show_duration(figures.traffic().kernel_time) +
                        " throttled, summed over CPUs");
    }
    for (const FoldedLimit& twin : group.folded)
        parts.push_back(format("on {}, {} of periods", show_twin(twin.info.identity),
                               throttled_share(twin.throttled_periods, twin.periods)));
    return parts;
}

std::vector<std::string> truth(const GroupSummary& group) {
    const Lengths& stalls = group.figures.stalls;
    if (stalls.whole.count() == 0)
        return {"no stalls"};
    return {format("frozen {} of the time",
                   show_share(ratio(group.figures.stops.total, group.present))),
            format("{}, {} in all", show_count(stalls.whole.count(), "stall"),
                   show_duration(stalls.total)),
            "p50 " + show_duration(stalls.at(50)), "p99 " + show_duration(stalls.at(99))};
}

std::vector<std::string> latency_parts(const GroupSummary& group) {
    if (!group.service)
        return {};
    const Service& service = *group.service;
    std::vector<std::string> parts{"p50 " + show_duration(service.latency.time_at(50)),
                                   "p99 " + show_duration(service.latency.time_at(99)),
                                   "max " + show_duration(service.latency.time_at(100)),
                                   show_count(service.latency.count(), "request")};
    if (service.unfinished > 0)
        parts.back() += format(", {} unfinished", service.unfinished);
    return parts;
}

std::vector<std::string> cgroup_parts(const CgroupShares& cgroups, const GroupSummary& group,
                                      bool are_members) {
    const auto all = ranked(cgroups);
    const std::string prefix = group.info.identity.name + "/";
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < std::min(few, all.size()); ++i) {
        std::string name = name_of(all[i].first, all[i].second);
        name =
            printable(are_members && name.starts_with(prefix) ? name.substr(prefix.size()) : name);
        const Share& share = all[i].second.share;
        parts.push_back(are_members ? format("{} ran {}, stalled {}", name,
                                             show_duration(share.cpu), show_duration(share.stalled))
                                    : format("{} about {}", name, show_duration(share.queued)));
    }
    if (all.size() > few)
        parts.push_back(format("{} more", all.size() - few));
    return parts;
}

std::vector<std::string> worst_parts(const Figures& figures) {
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < std::min(few, figures.worst_stalls.size()); ++i) {
        const DatedStall& worst = figures.worst_stalls[i];
        parts.push_back(format("#{} {} {}", worst.number, show_time_of_day(worst.wall_start, 3),
                               show_duration(worst.stall.end - worst.stall.start)));
    }
    return parts;
}

} // namespace

std::string usage_text(const GroupSummary& group) {
    return show_millicores(group.figures.usage, group.present) +
           (group.info.limit.quota
                ? format(" ({:.0f}%)", 100 * ratio(group.figures.usage, group.figures.allowance))
                : "");
}

Facts facts_of(const GroupSummary& group) {
    const Shares& shares = group.figures.shares;
    Facts facts;
    const auto add = [&](std::string_view title, const std::vector<std::string>& parts) {
        if (!parts.empty())
            facts.emplace_back(title, parts);
    };
    add("limit", {show_limit(group.info.limit) + (group.removed ? ", since removed" : "")});
    add("dashboards", dashboard(group));
    add("in truth", truth(group));
    add("latency", latency_parts(group));
    const bool stalled = shares.total.cpu_in_stalled_periods > Duration();
    add(stalled ? "spent it" : "ran",
        party_shares(shares, stalled ? &Share::cpu_in_stalled_periods : &Share::cpu));
    add("waited", party_shares(shares, &Share::stalled));
    const bool is_cut = std::ranges::any_of(group.figures.worst_stalls, [&](const DatedStall& one) {
        return one.stall.cut && 20 * (one.stall.end - one.stall.start) > group.figures.stalls.total;
    });
    if (is_cut)
        add("", {"(a wait counts whole, where it ends, and a stall spans an end of this time)"});
    add("members", cgroup_parts(shares.members, group, true));
    if (shares.total.queued * 100 > group.figures.usage) {
        std::vector<std::string> parts = cgroup_parts(shares.rivals, group, false);
        if (!parts.empty())
            parts[0].insert(0, "behind ");
        parts.insert(parts.begin(), show_duration(shares.total.queued) + " for a CPU");
        add("queued", parts);
    }
    add("worst", worst_parts(group.figures));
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
