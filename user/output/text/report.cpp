#include "output/text/report.hpp"

#include "advice/ranking.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "output/common/kubectl_plugin.hpp"
#include "output/common/request_wording.hpp"
#include "output/text/forecast.hpp"
#include "output/text/histogram.hpp"
#include "output/text/sections.hpp"
#include "output/text/table.hpp"

namespace ts {
namespace {

constexpr std::size_t default_overview_rows = 20;

std::string_view colour_of(Severity severity) {
    switch (severity) {
    case Severity::trouble:
        return colour::red;
    case Severity::fine:
        return colour::green;
    case Severity::unknown:
        break;
    }
    return colour::bold;
}

std::string answer_text(const GroupSummary& group, const Summary& total, const ViewOptions& view) {
    const std::optional<RequestAnswer> answer = request_answer(group, total.complete());
    if (!answer)
        return {};
    std::string text =
        paint(wrap(answer->headline, view.width, ""), colour_of(answer->severity), view);
    for (const std::string& sentence : answer->evidence)
        text += wrap(sentence, view.width, "  ");
    return text + "\n";
}

std::string group_text(const GroupSummary& group, const Summary& total, const ViewOptions& view,
                       const Assessment* assessment) {
    const AdviceText advice = explain(group, total, assessment);
    const std::string headline = format("{} is {}: {}.", printable(group.info.identity.name),
                                        advice.verdict.label, advice.meaning);
    std::string text =
        answer_text(group, total, view) +
        paint(wrap(headline, view.width, ""), colour_of(advice.verdict.severity), view) +
        evidence_text(advice, view.width);
    if (!advice.recommendation.steps.empty())
        text += "\n" + recommendation_block(advice.recommendation, view.width);
    if (assessment != nullptr && assessment->shows_forecast && assessment->forecast)
        text += "\n  Predictions in detail:\n" +
                forecast_text(*assessment->forecast, view, advice.recommendation.notes);

    text += "\n";
    for (const ReportRow& row : report_rows(group))
        text += report_row_text(row, view.width);
    if (view.histograms)
        text += histograms_text(group, *view.histograms, view.width);
    if (view.per_thread)
        text += threads_text(group.stats.attribution, total.host.measures_waits);
    return text + "\n";
}

std::string overview(const Summary& total, std::size_t max_rows) {
    const std::vector<const GroupSummary*> groups = trouble_first(total);
    std::vector<Row> rows{
        {"group", "verdict", "limit", "usage (of limit)", "time frozen", "stall length p99"}};
    const bool has_requests = total.host.requests != RequestSource::none;
    if (has_requests)
        rows.front().insert(rows.front().end(), {"latency p99", "met a stall"});
    for (std::size_t i = 0; i < std::min(max_rows, groups.size()); ++i) {
        const GroupSummary& group = *groups[i];
        rows.push_back({printable(group.info.identity.name),
                        format_verdict(group, total.complete()),
                        format_limit_size(group.info.limit), format_usage(group),
                        format_percent(ratio(group.stats.freezes.total, group.observed)),
                        format_duration(group.stats.stalls.at(99))});
        if (has_requests)
            add_request_cells(rows.back(), group.stats.requests);
    }
    return table_text(rows, "llrrrrrr") + format_more_rows(max_rows, groups.size()) + "\n";
}

} // namespace

std::string no_groups_sentence(const std::vector<std::string>& unmatched) {
    return unmatched.empty() ? "No selected cgroup had a CPU limit."
                             : "Nothing matched the selection.";
}

std::string report_text(const Summary& total, const ViewOptions& view,
                        const Assessments& assessments, const std::vector<std::string>& unmatched) {
    std::string text = total.groups.empty() ? no_groups_sentence(unmatched) + "\n" : "";
    if (total.groups.size() > 1)
        text += overview(total, view.top.value_or(default_overview_rows));
    for (const GroupSummary* group : groups_to_explain(total, view.top))
        text += group_text(*group, total, view, find_assessment(assessments, group->info.id));
    const std::string source =
        format("Traced on host {} for {}, from {}.", quote(total.host.name),
               format_duration(total.duration), format_date_and_time(total.wall_start));
    std::vector<std::string> last_line{source};
    if (!is_for_kubectl_plugin())
        last_line.emplace_back("See also: throttlescope glossary");
    text += wrap_parts(last_line, view.width, "", " ");
    return with_footnotes(text, total, view);
}

} // namespace ts
