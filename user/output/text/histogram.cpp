#include "output/text/histogram.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "output/common/histogram_labels.hpp"

#include <algorithm>

namespace ts {
namespace {

constexpr std::size_t label_width = 19;
constexpr std::size_t count_width = 6;
constexpr std::size_t max_block_width = 49;
constexpr std::size_t min_block_width = 39;

std::vector<std::string> draw(const LabelledHistogram& histogram, std::size_t block_width) {
    const auto row = [](const std::string& label, const auto& count) {
        return format("  {}{:>{}}", pad_right(label, label_width), count, count_width);
    };
    const std::vector<std::uint64_t>& counts = histogram.buckets->counts();
    const std::uint64_t max_count = std::ranges::max(counts);
    const std::uint64_t max_bar = block_width - label_width - count_width - 5;

    std::vector<std::string> lines{row(histogram.title, "count")};
    for (std::size_t i = 0; i < counts.size(); ++i) {
        // A run of empty buckets takes one line.
        if (counts[i] == 0 && (counts[i - 1] == 0 || counts[i + 1] == 0)) {
            if (counts[i - 1] != 0)
                lines.emplace_back("        ⋮");
            continue;
        }
        std::string line = row(histogram.label(histogram.buckets->first() + i), counts[i]) + "  ";
        for (std::uint64_t cell = 0; cell * max_count < counts[i] * max_bar; ++cell)
            line += "█";
        lines.push_back(std::move(line));
    }
    return lines;
}

} // namespace

std::string histograms_text(const GroupSummary& group, const std::vector<HistogramKind>& kinds,
                            std::size_t width) {
    const std::size_t blocks_per_row = std::clamp<std::size_t>(width / min_block_width, 1, 2);
    const std::size_t block_width =
        std::clamp(width / blocks_per_row, min_block_width, max_block_width);
    std::vector<std::vector<std::string>> blocks;
    for (const HistogramKind kind : kinds) {
        const LabelledHistogram histogram = labelled_histogram(kind, group);
        if (!histogram.buckets->counts().empty())
            blocks.push_back(draw(histogram, block_width));
    }

    std::string text;
    for (std::size_t first = 0; first < blocks.size(); first += blocks_per_row) {
        text += "\n";
        for (std::size_t row = 0;; ++row) {
            std::string line;
            for (std::size_t i = first; i < std::min(first + blocks_per_row, blocks.size()); ++i)
                line += pad_right(row < blocks[i].size() ? blocks[i][row] : "", block_width);
            line.erase(line.find_last_not_of(' ') + 1);
            if (line.empty())
                break;
            text += line + "\n";
        }
    }
    return text;
}

} // namespace ts
