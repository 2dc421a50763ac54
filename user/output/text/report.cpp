#include "output/text/report.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "output/common/advice_wording.hpp"
#include "output/common/labels.hpp"
#include "output/common/report_rows.hpp"
#include "output/text/attribution.hpp"
#include "output/text/forecast.hpp"
#include "output/text/table.hpp"

namespace ts {
namespace {

constexpr std::size_t groups_explained = 3;
constexpr std::size_t groups_listed = 20;

std::string group_text(const GroupSummary& group, const Summary& total, const LiveStyle& style,
                       const Forecasts& forecasts) {
    const Explanation explanation = explain(group, total);
    const Attribution& attribution = group.stats.attribution;
    const std::string_view tint = is_trouble(explanation.verdict)           ? colour::red
                                  : explanation.verdict == Verdict::unknown ? colour::bold
                                                                            : colour::green;
    std::string text = paint(wrap(format("{} is {}: {}.", printable(group.info.identity.name),
                                         name_of(explanation.verdict), explanation.meaning),
                                  style.width, ""),
                             tint, style);
    for (const std::string& sentence : explanation.evidence)
        text += wrap(sentence, style.width, "  ");
    text += explanation.advice.empty() ? "" : "\n" + advice_text(explanation, style.width);
    if (const auto found = forecasts.find(group.info.id); found != forecasts.end())
        text += "\n" +
                wrap("The figures in that advice are rules of thumb. These come from a replay.",
                     style.width, "  ") +
                forecast_text(found->second, style);

    text += "\n";
    for (const auto& [title, parts] : facts_of(group))
        text += flow(parts, style.width, format("  {:<11}", title));
    if (style.histograms)
        text += histograms_text(group, *style.histograms, style.width);
    if (style.per_thread)
        text += threads_text(attribution, total.host.sees_waits);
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
                        format_limit_size(limit), usage_text(group),
                        format_percent(ratio(group.stats.freezes.total, group.observed)),
                        format_duration(group.stats.stalls.at(99))});
    }
    return table_text(rows, "llrrrr") + (groups.size() > most
                                             ? format("and {} more; --top {} shows them\n\n",
                                                      groups.size() - most, groups.size())
                                             : "\n");
}

} // namespace

std::vector<const GroupSummary*> groups_to_explain(const Summary& total,
                                                   std::optional<std::size_t> top) {
    std::vector<const GroupSummary*> groups = trouble_first(total);
    const auto troubled =
        static_cast<std::size_t>(std::ranges::count_if(groups, [&](const GroupSummary* one) {
            return is_trouble(verdict_of(*one, total.complete()));
        }));
    const std::size_t usual =
        groups.size() <= groups_explained ? groups_explained : std::min(troubled, groups_explained);
    groups.resize(std::min(groups.size(), top.value_or(usual)));
    return groups;
}

std::string report_text(const Summary& total, const LiveStyle& style, const Forecasts& forecasts) {
    std::string text = total.groups.empty() ? "No selected cgroup had a CPU limit.\n" : "";
    if (total.groups.size() > 1)
        text += overview(trouble_first(total), total, style.top.value_or(groups_listed));
    for (const GroupSummary* group : groups_to_explain(total, style.top))
        text += group_text(*group, total, style, forecasts);
    text += format("{} on {}, from {}.\n", format_duration(total.duration),
                   printable(total.host.name), format_date_and_time(total.wall_start));
    return with_footnotes(text, total, style);
}

} // namespace ts
