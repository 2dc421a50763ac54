#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "output/common/labels.hpp"
#include "output/common/request_wording.hpp"
#include "output/text/cpu_timeline.hpp"
#include "output/text/histogram.hpp"
#include "output/text/sections.hpp"
#include "output/tui/views.hpp"

namespace ts::top {
namespace {

// Draws one cell for each period's length of time, so that an idle timer shows as a gap.
std::vector<Line> period_strip(const GroupSummary& group, const TopFrame& frame,
                               std::size_t width) {
    const Limit& limit = group.info.limit;
    if (!limit.quota || limit.period <= Duration())
        return {};
    const Time end = frame.summary.start + frame.summary.duration;
    const auto cells = static_cast<std::size_t>(std::clamp<Duration::rep>(
        (end - frame.history) / limit.period + 1, 1,
        static_cast<Duration::rep>(std::max<std::size_t>(width, 30) - 14)));
    const Time start = end - limit.period * static_cast<Duration::rep>(cells);
    std::vector<std::string> used(cells, " ");
    std::string marks(cells, ' ');
    for (const Period& period : frame.timeline->find(group.info.id).between(start, end).periods) {
        const auto cell = static_cast<std::size_t>(
            std::max(period.end - start - Duration(1), Duration()) / limit.period);
        if (cell >= cells)
            continue;
        used[cell] = bar_for(ratio(period.used, *limit.quota));
        marks[cell] = period.kind == PeriodKind::ok        ? ' '
                      : period.kind == PeriodKind::starved ? 's'
                                                           : 'x';
    }
    return {
        {{{format("Last {} periods: quota used, and stalls (x; s if quota was left unused)", cells),
           TextStyle::strong}}},
        {{{"  used     " + join(used, "")}}},
        {{{"  stalled  "}, {marks, TextStyle::stalls}}}};
}

// Draws the time around the longest stall. If there is no stall, it draws the last two periods.
std::vector<Line> lanes(const GroupSummary& group, const TopFrame& frame, std::size_t width) {
    const Limit& limit = group.info.limit;
    if (!limit.quota)
        return {};
    Time end = frame.summary.start + frame.summary.duration;
    std::string title = "Its last two periods";
    if (!group.stats.worst_stalls.empty()) {
        const DatedStall& worst = group.stats.worst_stalls.front();
        end = std::min(
            {end, worst.stall.end + limit.period / 2, worst.stall.start + limit.period * 3 / 2});
        title = format("Its longest stall: {} from {}",
                       format_duration(worst.stall.end - worst.stall.start),
                       format_time_of_day(worst.wall_start, 3));
    }
    const Time start = end - 2 * limit.period;
    std::vector<Line> lines = lines_of(lanes_text(
        frame.timeline->find(group.info.id).between(start, end), start, end, limit, width));
    lines[1].spans[0].style = TextStyle::stalls;
    lines.insert(lines.begin(), {{{title, TextStyle::strong}}});
    return lines;
}

} // namespace

std::vector<Line> lines_of(std::string_view text) {
    std::vector<Line> lines;
    for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;
         text.remove_prefix(end + 1))
        lines.push_back({{{std::string(text.substr(0, end))}}});
    return lines;
}

std::vector<Line> group_page(const GroupSummary& group, const TopFrame& frame, std::size_t width) {
    std::vector<Line> page{verdict_line(group, frame)};
    const auto add = [&](const std::vector<Line>& lines) {
        page.insert(page.end(), lines.begin(), lines.end());
    };
    const AdviceText advice = explain(group, frame.summary, frame.assess(group, frame.summary));
    // The whole recommendation is at the end, which is not on the first screen.
    if (!advice.recommendation.steps.empty()) {
        const std::string& step = advice.recommendation.steps.front().sentence;
        add(lines_of(
            wrap(step.substr(0, std::min(step.find(". "), step.size() - 1) + 1), width, "  → ")));
    }
    for (const std::string& caveat : caveats_of(frame.summary))
        add(lines_of(wrap(caveat + ".", width, "  ")));
    for (const ReportRow& row : report_rows(group)) {
        using enum ReportTopic;
        if (std::ranges::count(std::array{limit, stalls, freezes, latency, cpu_consumers,
                                          busiest_functions, throttled_threads},
                               row.topic) > 0)
            add(lines_of(report_row_text(row, width)));
    }
    for (const std::vector<Line>& part :
         {period_strip(group, frame, width), lanes(group, frame, width)}) {
        if (!part.empty())
            page.emplace_back();
        add(part);
    }

    using enum HistogramKind;
    std::string text = histograms_text(group, {latency, stall, exhausted, use, runnable}, width) +
                       threads_text(group.stats.attribution, frame.summary.host.measures_waits) +
                       "\n";
    if (const auto answer = request_answer(group, frame.summary.complete()))
        text += wrap(answer->headline + " " + join(answer->evidence, " "), width, "  ") + "\n";
    add(lines_of(text + evidence_text(advice, width) +
                 recommendation_block(advice.recommendation, width)));
    return page;
}

} // namespace ts::top
