#include "output/text/histogram.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

#include <algorithm>

namespace ts {
namespace {

constexpr std::size_t label_width = 19;
constexpr std::size_t count_width = 6;
constexpr std::size_t widest_block = 49;
constexpr std::size_t narrowest_block = 39;

std::string range(std::string_view low, std::string_view high, std::string_view unit) {
    return format("{:>5} – {:>4}{}", low, high, unit);
}

std::string milliseconds(Duration duration) {
    return format("{:g}", static_cast<double>(duration.count()) / 1e6);
}

std::string duration_label(std::size_t index) {
    const Duration high = duration_bound(index);
    const Duration low = index == 0 ? Duration() : duration_bound(index - 1);
    if (high <= std::chrono::milliseconds(1))
        return range(milliseconds(low * 1000), milliseconds(high * 1000), " µs");
    if (high > std::chrono::seconds(10))
        return range(format("{:.0f}", ratio(low, std::chrono::seconds(1))),
                     format("{:.0f}", ratio(high, std::chrono::seconds(1))), " s");
    return range(milliseconds(low), milliseconds(high), " ms");
}

std::string count_label(std::size_t index) {
    const std::string high = std::to_string(count_bound(index));
    return index < 2 ? format("{:>12}", high)
                     : range(std::to_string(count_bound(index - 1) + 1), high, "");
}

std::string share_label(std::size_t index, double whole, std::string_view unit) {
    const double low = index == 0 ? 0 : share_bound(index - 1);
    return range(format("{:g}", low * whole), format("{:g}", share_bound(index) * whole), unit);
}

} // namespace

Drawing drawing_of(HistogramKind kind, const GroupSummary& group) {
    const GroupStats& stats = group.stats;
    const auto percent = [](std::size_t index) { return share_label(index, 100, "%"); };
    const double period_ms = ratio(group.info.limit.period, std::chrono::milliseconds(1));
    switch (kind) {
    case HistogramKind::stall:
        return {"stall length", &stats.stalls.buckets, duration_label};
    case HistogramKind::freeze:
        return {"stop length", &stats.freezes.buckets, duration_label};
    case HistogramKind::exhausted:
        // The buckets are shares of the period, which has one length unless the limit changed.
        if (stats.limit_changed)
            return {"dry, into period", &stats.exhausted_after, percent};
        return {"pool ran dry after", &stats.exhausted_after,
                [=](std::size_t index) { return share_label(index, period_ms, " ms"); }};
    case HistogramKind::use:
        return {"period's quota used", &stats.period_use, percent};
    case HistogramKind::runnable:
        return {"runnable at a stall", &stats.runnable_buckets, count_label};
    case HistogramKind::grant:
        break;
    }
    return {"grant size", &stats.grant_sizes, duration_label};
}

namespace {

std::string padded(std::string text, std::size_t width) {
    text.append(width - std::min(width, display_width(text)), ' ');
    return text;
}

std::vector<std::string> draw(const Drawing& drawing, std::size_t block_width) {
    const auto row = [](const std::string& label, const auto& count) {
        return format("  {}{:>{}}", padded(label, label_width), count, count_width);
    };
    const std::vector<std::uint64_t>& counts = drawing.buckets->counts();
    const std::uint64_t most = std::ranges::max(counts);
    const std::uint64_t longest = block_width - label_width - count_width - 5;

    std::vector<std::string> lines{row(drawing.title, "count")};
    for (std::size_t i = 0; i < counts.size(); ++i) {
        // A run of empty buckets takes one line.
        if (counts[i] == 0 && (counts[i - 1] == 0 || counts[i + 1] == 0)) {
            if (counts[i - 1] != 0)
                lines.emplace_back("        ⋮");
            continue;
        }
        std::string line = row(drawing.label(drawing.buckets->first() + i), counts[i]) + "  ";
        for (std::uint64_t cell = 0; cell * most < counts[i] * longest; ++cell)
            line += "█";
        lines.push_back(std::move(line));
    }
    return lines;
}

} // namespace

const std::vector<std::string>& histogram_names() {
    static const std::vector<std::string> names{"stall", "stop", "dry", "use", "runnable", "grant"};
    return names;
}

std::string histograms_text(const GroupSummary& group, const std::vector<HistogramKind>& kinds,
                            std::size_t width) {
    const std::size_t across = std::clamp<std::size_t>(width / narrowest_block, 1, 2);
    const std::size_t block_width = std::clamp(width / across, narrowest_block, widest_block);
    std::vector<std::vector<std::string>> blocks;
    for (const HistogramKind kind : kinds) {
        const Drawing drawing = drawing_of(kind, group);
        if (!drawing.buckets->counts().empty())
            blocks.push_back(draw(drawing, block_width));
    }

    std::string text;
    for (std::size_t first = 0; first < blocks.size(); first += across) {
        text += "\n";
        for (std::size_t row = 0;; ++row) {
            std::string line;
            for (std::size_t i = first; i < std::min(first + across, blocks.size()); ++i)
                line += padded(row < blocks[i].size() ? blocks[i][row] : "", block_width);
            line.erase(line.find_last_not_of(' ') + 1);
            if (line.empty())
                break;
            text += line + "\n";
        }
    }
    return text;
}

} // namespace ts
