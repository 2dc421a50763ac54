#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/common/advice_wording.hpp"
#include "output/text/cpu_timeline.hpp"
#include "output/tui/views.hpp"

namespace ts::top {
namespace {

using namespace std::chrono_literals;
using Group = const GroupSummary&;

std::string short_time(double seconds) {
    return seconds == 0        ? "-"
           : seconds < 0.00995 ? format("{:.1f}ms", 1000 * seconds)
           : seconds < 0.9995  ? format("{:.0f}ms", 1000 * seconds)
           : seconds < 99.95   ? format("{:.1f}s", seconds)
                               : format("{:.0f}s", seconds);
}

std::string short_cpus(double cpus) {
    return cpus < 9.9995 ? format("{:.0f}m", 1000 * cpus) : format("{:.3g}", cpus);
}

std::string short_share(double share) {
    return share == 0 ? "-" : share < 0.001 ? "<0.1%" : format_percent(share);
}

struct Column {
    const char* title;
    std::size_t width;
    double (*value)(Group);
    std::string (*show)(double);
};

// Between the name and the verdict.
constexpr Column figures[] = {
    {"LIMIT", 5,
     [](Group one) { return ratio(one.info.limit.quota.value_or(0ns), one.info.limit.period); },
     [](double cpus) { return cpus > 0 ? short_cpus(cpus) : "none"; }},
    {"USAGE", 5, [](Group one) { return ratio(one.stats.usage, one.observed); }, short_cpus},
    {"PERIODS", 7,
     [](Group one) {
         return static_cast<double>(one.stats.stalled_periods) /
                static_cast<double>(std::max<std::uint64_t>(one.stats.periods, 1));
     },
     short_share},
    {"FROZEN", 6, [](Group one) { return ratio(one.stats.freezes.total, one.observed); },
     short_share},
    {"P99", 5, [](Group one) { return ratio(one.stats.stalls.at(99), 1s); }, short_time},
    {"MAX", 5, [](Group one) { return ratio(one.stats.stalls.at(100), 1s); }, short_time},
    {"RUN", 3, [](Group one) { return static_cast<double>(one.stats.max_runnable); },
     [](double threads) { return format("{:.0f}", threads); }}};

constexpr std::size_t verdict_column = std::size(figures) + 1;
constexpr std::size_t stalls_column = verdict_column + 1;
constexpr std::size_t verdict_width = 9;

struct Layout {
    std::size_t name;
    std::size_t sparkline;
    std::string gap;
};

Layout layout_for(std::size_t width) {
    const std::size_t gap = width >= 110 ? 2 : 1;
    std::size_t fixed = verdict_width + 2 * gap;
    for (const Column& column : figures)
        fixed += column.width + gap;
    const std::size_t rest = std::max(width, fixed + 16) - fixed;
    const std::size_t name = std::min<std::size_t>(rest - std::max<std::size_t>(rest / 4, 7), 48);
    return {name, std::min<std::size_t>(rest - name, 60), std::string(gap, ' ')};
}

Look look_of(Verdict verdict) {
    return is_trouble(verdict)           ? Look::trouble
           : verdict == Verdict::unknown ? Look::plain
                                         : Look::fine;
}

} // namespace

std::size_t sortable_columns() {
    return stalls_column + 1;
}

std::size_t usual_sort() {
    return stalls_column;
}

void sort_rows(std::vector<const GroupSummary*>& groups, std::size_t column, const Frame& frame) {
    if (column == 0)
        std::ranges::stable_sort(groups, {}, [](const GroupSummary* one) -> const std::string& {
            return one->info.identity.name;
        });
    else if (column < verdict_column)
        std::ranges::stable_sort(groups, std::greater(), [&](const GroupSummary* one) {
            return figures[column - 1].value(*one);
        });
    else if (column == verdict_column)
        std::ranges::stable_sort(groups, std::greater(), [&](const GroupSummary* one) {
            const Verdict verdict = verdict_of(*one, frame.summary.complete());
            return std::pair(is_trouble(verdict), verdict);
        });
}

Line table_heading(std::size_t sort, bool reversed, std::size_t width) {
    const Layout layout = layout_for(width);
    Line line;
    // The arrow stands in the gap after its column.
    const auto add = [&](std::string_view title, std::size_t cells, bool to_the_right) {
        const bool sorted = line.pieces.size() == sort;
        const std::string marked = format("{}{}", title, !sorted ? " " : reversed ? "↑" : "↓");
        line.pieces.push_back(
            {fit(std::string(to_the_right ? cells - title.size() : 0, ' ') + marked,
                 cells + layout.gap.size()),
             Look::strong});
    };
    add("NAME", layout.name, false);
    for (const Column& column : figures)
        add(column.title, column.width, true);
    add("VERDICT", verdict_width, false);
    add("STALLS", layout.sparkline, false);
    return line;
}

Line table_row(const GroupSummary& group, const Frame& frame, std::size_t width) {
    const Layout layout = layout_for(width);
    std::string text = fit(printable(group.info.identity.name), layout.name) + layout.gap;
    for (const Column& column : figures)
        text += format("{:>{}}{}", column.show(column.value(group)), column.width, layout.gap);
    const Verdict verdict = verdict_of(group, frame.summary.complete());

    const Time end = frame.summary.start + frame.summary.duration;
    std::string sparkline;
    for (const Bin& cell :
         frame.timeline->resample(group.info.id, frame.history, end, layout.sparkline))
        sparkline += bar_for(ratio(cell.stalled, end - frame.history) *
                             static_cast<double>(layout.sparkline));
    return {{{text},
             {fit(name_of(verdict), verdict_width) + layout.gap, look_of(verdict)},
             {sparkline, Look::stalls}}};
}

Line verdict_line(const GroupSummary& group, const Frame& frame) {
    const Explanation explanation = explain(group, frame.summary);
    return {{{printable(group.info.identity.name), Look::strong},
             {" is "},
             {std::string(name_of(explanation.verdict)), look_of(explanation.verdict)},
             {": " + explanation.meaning}}};
}

} // namespace ts::top
