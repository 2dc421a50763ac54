#include "view/report_text.hpp"

#include "base/calendar.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "view/explanation.hpp"
#include "view/forecast_text.hpp"
#include "view/shares_text.hpp"
#include "view/table.hpp"
#include "view/words.hpp"

namespace ts {
namespace {

constexpr std::size_t groups_explained = 3;
constexpr std::size_t groups_listed = 20;
constexpr std::size_t few = 3;

bool is_trouble(Verdict verdict) {
    return verdict != Verdict::healthy && verdict != Verdict::unknown &&
           verdict != Verdict::brushing;
}

std::string throttled_share(std::uint64_t throttled, std::uint64_t periods) {
    return show_share(periods > 0 ? static_cast<double>(throttled) / static_cast<double>(periods)
                                  : 0);
}

std::string usage_text(const GroupSummary& group) {
    return show_millicores(group.figures.usage, group.present) +
           (group.info.limit.quota
                ? format(" ({:.0f}%)", 100 * ratio(group.figures.usage, group.figures.allowance))
                : "");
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

std::string group_text(const GroupSummary& group, const Summary& total, const LiveStyle& style,
                       const Forecasts& forecasts) {
    const Explanation explanation = explain(group, total);
    const Shares& shares = group.figures.shares;
    const std::string_view tint = is_trouble(explanation.verdict)           ? colour::red
                                  : explanation.verdict == Verdict::unknown ? colour::bold
                                                                            : colour::green;
    std::string text = paint(wrap(format("{} is {}: {}.", printable(group.info.identity.name),
                                         name_of(explanation.verdict), explanation.meaning),
                                  style.width, ""),
                             tint, style);
    for (const std::string& sentence : explanation.evidence)
        text += wrap(sentence, style.width, "  ");
    text += explanation.advice.empty() ? "" : "\n";
    for (const std::string& sentence : explanation.advice)
        text += wrap(sentence, style.width, sentence.starts_with("Will not") ? "  ✗ " : "  → ");
    if (const auto found = forecasts.find(group.info.id); found != forecasts.end())
        text += "\n" + forecast_text(found->second, style);

    text += "\n";
    const auto add = [&](std::string_view title, const std::vector<std::string>& parts) {
        if (!parts.empty())
            text += flow(parts, style.width, format("  {:<11}", title));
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
    if (style.histograms)
        text += histograms_text(group, *style.histograms, style.width);
    if (style.per_thread)
        text += threads_text(shares, total.host.sees_waits);
    return text + "\n";
}

std::string overview(const std::vector<const GroupSummary*>& groups, const Summary& total,
                     std::size_t most) {
    std::vector<Row> rows{{"group", "verdict", "limit", "usage", "frozen", "stall p99"}};
    for (std::size_t i = 0; i < std::min(most, groups.size()); ++i) {
        const GroupSummary& group = *groups[i];
        const Limit& limit = group.info.limit;
        rows.push_back({printable(group.info.identity.name),
                        std::string(name_of(verdict_of(group, total.complete()))),
                        limit.quota ? show_millicores(*limit.quota, limit.period) : "none",
                        usage_text(group),
                        show_share(ratio(group.figures.stops.total, group.present)),
                        show_duration(group.figures.stalls.at(99))});
    }
    return table_text(rows, "llrrrr") + (groups.size() > most
                                             ? format("and {} more; --top {} shows them\n\n",
                                                      groups.size() - most, groups.size())
                                             : "\n");
}

// With how many of them are in trouble, which come first.
std::pair<std::vector<const GroupSummary*>, std::size_t> in_order(const Summary& total) {
    std::vector<const GroupSummary*> groups;
    groups.reserve(total.groups.size());
    for (const GroupSummary& group : total.groups)
        groups.push_back(&group);
    const auto others = std::ranges::stable_partition(groups, [&](const GroupSummary* group) {
        return is_trouble(verdict_of(*group, total.complete()));
    });
    return {groups, groups.size() - others.size()};
}

} // namespace

std::vector<const GroupSummary*> groups_to_explain(const Summary& total,
                                                   std::optional<std::size_t> top) {
    auto [groups, troubled] = in_order(total);
    const std::size_t usual =
        groups.size() <= groups_explained ? groups_explained : std::min(troubled, groups_explained);
    groups.resize(std::min(groups.size(), top.value_or(usual)));
    return groups;
}

std::string report_text(const Summary& total, const LiveStyle& style, const Forecasts& forecasts) {
    std::string text = total.groups.empty() ? "No selected cgroup had a CPU limit.\n" : "";
    if (total.groups.size() > 1)
        text += overview(in_order(total).first, total, style.top.value_or(groups_listed));
    for (const GroupSummary* group : groups_to_explain(total, style.top))
        text += group_text(*group, total, style, forecasts);
    text += format("{} on {}, from {}.\n", show_duration(total.duration),
                   printable(total.host.name), show_date_and_time(total.wall_start));
    return with_footnotes(text, total, style);
}

} // namespace ts
