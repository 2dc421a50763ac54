// The results of `rightsize` as text.
#include "base/text.hpp"
#include "base/format.hpp"
#include "base/units.hpp"
#include "output/sizing/cells.hpp"
#include "output/sizing/renderers.hpp"
#include "output/sizing/wording.hpp"
#include "output/text/style.hpp"
#include "output/text/table.hpp"

namespace ts::rightsize {
namespace {

std::string paragraphs(const std::vector<std::string>& sentences, std::size_t width,
                       std::string_view lead) {
    std::string text;
    for (const std::string& sentence : sentences)
        text += wrap(sentence, width, lead);
    return text;
}

std::string_view colour_of(Section section) {
    return section == Section::hurt        ? colour::red
           : section == Section::give_back ? colour::green
                                           : colour::bold;
}

std::string section_text(const Plan& plan, Section section, const ViewOptions& view) {
    std::vector<const Sizing*> shown;
    std::vector<Row> rows{{"CONTAINER", "REPLICAS", "USAGE", "CPU REQUEST", "LIMIT", "STALLED",
                           "DATA", "CONFIDENCE"}};
    std::size_t count = 0;
    for (const Sizing& sizing : plan.sizings) {
        if (sizing.section != section || count++ >= view.top.value_or(SIZE_MAX))
            continue;
        const Cells cells = cells_of(*shown.emplace_back(&sizing));
        rows.push_back({cells.name.text, cells.replicas.text, cells.usage.text,
                        cells.request.text(), cells.limit.text(), cells.stalled.text(),
                        cells.data.text, cells.confidence.text});
    }
    const std::string total = section_total_text(plan, section);
    std::string text = format("\n{}{}\n",
                              paint(format("{}: {}", title_of(section),
                                           count == 0 ? "none" : format_count(count, "container")),
                                    colour_of(section), view),
                              total.empty() ? "" : format(" ({})", total));
    if (count == 0)
        return is_always_shown(section) ? text : "";
    std::string alignment = "lrrlllrl";
    drop_empty_columns(rows, alignment);
    const std::string table = table_text(rows, alignment, "  ");
    for (std::size_t row = 0; const std::string_view line : split(table, '\n')) {
        text += format("{}\n", line);
        if (row++ == 0)
            continue;
        text += paragraphs(side_effects_of(*shown[row - 2]), view.width, "    ! ");
        text += paragraphs(notes_of(*shown[row - 2], plan), view.width, "      ");
    }
    if (shown.size() < count)
        text += format("  --top leaves out {} more.\n", count - shown.size());
    return text;
}

} // namespace

std::string plan_text(const Plan& plan, const ViewOptions& view) {
    std::string text = wrap(introduction_of(plan), view.width, "");
    for (const Section section : all_sections)
        text += section_text(plan, section, view);
    if (const std::vector<std::string> totals = total_sentences(plan); !totals.empty())
        text += format("\n{}\n{}", paint("Total for the running replicas", colour::bold, view),
                       paragraphs(totals, view.width, "  "));
    std::vector<std::string> footnotes = footnotes_of(plan);
    footnotes.insert(
        footnotes.begin(),
        "USAGE is the mean of the busiest replica at its busiest time. STALLED is a share of the "
        "time, today and as expected. A limit is checked if a measurement supports it.");
    if (std::ranges::any_of(plan.sizings, [](const Sizing& one) {
            return one.changes_anything() && one.workload.is_in_kubernetes();
        }))
        footnotes.emplace_back(
            "Nothing has been changed. --format kubectl and --format kustomize print the patches.");
    return format("{}\n{}", text, paragraphs(footnotes, view.width, ""));
}

} // namespace ts::rightsize
