#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/common/advice_wording.hpp"
#include "output/text/cpu_timeline.hpp"
#include "output/tui/views.hpp"
#include "query/summary_fields.hpp"

#include <span>

namespace ts::top {
namespace {

std::string short_time(double nanoseconds) {
    const double seconds = nanoseconds / 1e9;
    return seconds == 0        ? "-"
           : seconds < 0.00995 ? format("{:.1f}ms", 1000 * seconds)
           : seconds < 0.9995  ? format("{:.0f}ms", 1000 * seconds)
           : seconds < 99.95   ? format("{:.1f}s", seconds)
                               : format("{:.0f}s", seconds);
}

std::string short_cpus(double millicores) {
    return millicores < 9999.5 ? format("{:.0f}m", millicores)
                               : format("{:.3g}", millicores / 1000);
}

std::string short_share(double share) {
    return share == 0 ? "-" : share < 0.001 ? "<0.1%" : format_percent(share);
}

struct Column {
    const char* title;
    std::size_t width;
    const char* field;
    std::string (*format_value)(double);
};

// These columns come between the name and the verdict.
constexpr Column figures[] = {
    {"LIMIT", 5, "limit_millicores",
     [](double limit) { return limit > 0 ? short_cpus(limit) : "none"; }},
    {"USAGE", 5, "usage_millicores", short_cpus},
    {"PERIODS", 7, "stalled_period_share", short_share},
    {"FROZEN", 6, "frozen_time_share", short_share},
    {"P99", 5, "stalls.p99_ns", short_time},
    {"MAX", 5, "stalls.max_ns", short_time},
    {"RUN", 3, "runnable.max", [](double threads) { return format("{:.0f}", threads); }},
    {"LATENCY", 7, "latency.p99_ns", short_time}};

// This column is shown only if requests are timed.
constexpr std::size_t latency_column = std::size(figures);

constexpr std::size_t verdict_column = std::size(figures) + 1;
constexpr std::size_t stalls_column = verdict_column + 1;
struct Layout {
    std::size_t name;
    std::size_t verdict;
    std::size_t sparkline;
    std::string gap;
};

std::span<const Column> figures_in(const TopFrame& frame) {
    return std::span(figures).first(std::size(figures) - (is_shown(latency_column, frame) ? 0 : 1));
}

Layout layout_for(const TopFrame& frame, std::size_t width) {
    const std::size_t gap = width >= 110 ? 2 : 1;
    // A narrow terminal shows only the first word of a verdict.
    const std::size_t verdict = width >= 100 ? 16 : 9;
    std::size_t fixed = verdict + 2 * gap;
    for (const Column& column : figures_in(frame))
        fixed += column.width + gap;
    const std::size_t rest = std::max(width, fixed + 16) - fixed;
    const std::size_t name = std::min<std::size_t>(rest - std::max<std::size_t>(rest / 4, 7), 48);
    return {name, verdict, std::min<std::size_t>(rest - name, 60), std::string(gap, ' ')};
}

TextStyle style_of(const VerdictInfo& verdict) {
    switch (verdict.severity) {
    case Severity::trouble:
        return TextStyle::trouble;
    case Severity::fine:
        return TextStyle::fine;
    case Severity::unknown:
        break;
    }
    return TextStyle::plain;
}

} // namespace

std::size_t sortable_columns() {
    return stalls_column + 1;
}

bool is_shown(std::size_t column, const TopFrame& frame) {
    return column != latency_column || frame.summary.host.requests != RequestSource::none;
}

std::size_t default_sort() {
    return stalls_column;
}

void sort_rows(std::vector<const GroupSummary*>& groups, std::size_t column,
               const TopFrame& frame) {
    if (column == 0)
        std::ranges::stable_sort(groups, {}, [](const GroupSummary* one) -> const std::string& {
            return one->info.identity.name;
        });
    else if (column < verdict_column)
        std::ranges::stable_sort(groups, std::greater(), [&](const GroupSummary* one) {
            return number_of({*one, frame.summary}, figures[column - 1].field);
        });
    else if (column == verdict_column)
        std::ranges::stable_sort(groups, std::greater(), [&](const GroupSummary* one) {
            const Verdict verdict = verdict_of(*one, frame.summary.complete());
            return std::pair(is_trouble(verdict), verdict);
        });
}

Line table_heading(const TopFrame& frame, std::size_t sort, bool reversed, std::size_t width) {
    const Layout layout = layout_for(frame, width);
    Line line;
    // The arrow of the sorted column is drawn in the gap after it.
    const auto add = [&](std::string_view title, std::size_t cells, bool to_the_right) {
        const bool sorted = line.spans.size() == sort;
        const std::string marked = format("{}{}", title, !sorted ? " " : reversed ? "↑" : "↓");
        line.spans.push_back(
            {fit(std::string(to_the_right ? cells - title.size() : 0, ' ') + marked,
                 cells + layout.gap.size()),
             TextStyle::strong});
    };
    add("NAME", layout.name, false);
    for (const Column& column : figures_in(frame))
        add(column.title, column.width, true);
    line.spans.resize(verdict_column);
    add("VERDICT", layout.verdict, false);
    add("STALLS", layout.sparkline, false);
    return line;
}

Line table_row(const GroupSummary& group, const TopFrame& frame, std::size_t width) {
    const Layout layout = layout_for(frame, width);
    std::string text = fit(printable(group.info.identity.name), layout.name) + layout.gap;
    for (const Column& column : figures_in(frame))
        text +=
            format("{:>{}}{}", column.format_value(number_of({group, frame.summary}, column.field)),
                   column.width, layout.gap);
    const VerdictInfo verdict = verdict_info(verdict_of(group, frame.summary.complete()));
    const std::string_view label =
        verdict.label.size() <= layout.verdict ? verdict.label : split(verdict.label, ' ').front();

    const Time end = frame.summary.start + frame.summary.duration;
    std::string sparkline;
    for (const Bin& cell :
         frame.timeline->resample(group.info.id, frame.history, end, layout.sparkline))
        sparkline += bar_for(ratio(cell.stalled, end - frame.history) *
                             static_cast<double>(layout.sparkline));
    return {{{text},
             {fit(label, layout.verdict) + layout.gap, style_of(verdict)},
             {sparkline, TextStyle::stalls}}};
}

Line verdict_line(const GroupSummary& group, const TopFrame& frame) {
    const AdviceText advice = explain(group, frame.summary);
    return {{{printable(group.info.identity.name), TextStyle::strong},
             {" is "},
             {std::string(advice.verdict.label), style_of(advice.verdict)},
             {": " + advice.meaning}}};
}

} // namespace ts::top
