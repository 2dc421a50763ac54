// The results of `rightsize` as one HTML page. It can be read without its script, which only sorts
// and filters the tables.
#include "base/format.hpp"
#include "base/units.hpp"
#include "output/html/markup.hpp"
#include "output/sizing/cells.hpp"
#include "output/sizing/renderers.hpp"
#include "output/sizing/wording.hpp"
#include "page_assets.h"

namespace ts::rightsize {
namespace {

std::string paragraphs(const std::vector<std::string>& sentences, std::string_view kind) {
    std::string html;
    for (const std::string& sentence : sentences)
        html += format(R"(<p class="{}">{}</p>)", kind, as_html(sentence));
    return html;
}

std::string cell_html(const Cell& cell, bool is_changed = false) {
    return format(R"(<td{}{}>{}</td>)",
                  cell.number ? format(R"( data-number="{}")", *cell.number) : "",
                  is_changed ? R"( class="changed")" : "", as_html(cell.text));
}

// A container's notes are in the same body as its row, so that they move with it.
std::string body_html(const Sizing& sizing, const Plan& plan) {
    const Cells cells = cells_of(sizing);
    std::string row = format(R"(<th scope="row">{}</th>)", as_html(cells.name.text)) +
                      cell_html(cells.replicas) + cell_html(cells.usage);
    const auto add = [&](const Pair& pair) {
        row += cell_html(pair.before) + cell_html(pair.after, pair.after.text != pair.before.text);
    };
    add(cells.request);
    Cell change{"-"};
    if (sizing.request && sizing.request_before) {
        const std::int64_t total =
            (*sizing.request - *sizing.request_before) * sizing.workload.replicas;
        change = {total == 0 ? "0" : format("{:+}m", total), total};
    }
    row += cell_html(change);
    add(cells.limit);
    add(cells.stalled);
    row += cell_html(cells.data) + cell_html(cells.confidence);
    const std::string notes =
        paragraphs(side_effects_of(sizing), "effect") + paragraphs(notes_of(sizing, plan), "note");
    return format(
        "<tbody><tr>{}</tr>{}</tbody>\n", row,
        notes.empty() ? "" : format(R"(<tr><td class="notes" colspan="12">{}</td></tr>)", notes));
}

std::string section_html(const Plan& plan, Section section) {
    std::string bodies;
    std::size_t count = 0;
    for (const Sizing& sizing : plan.sizings) {
        if (sizing.section == section) {
            bodies += body_html(sizing, plan);
            ++count;
        }
    }
    const std::string heading =
        format(R"(<h2 id="{}">{}: {}</h2>)", name_of(section), title_of(section),
               count == 0 ? "none" : format_count(count, "container"));
    if (count == 0)
        return is_always_shown(section) ? heading : "";
    std::string columns;
    for (const char* column : {"Container", "Replicas", "Busiest usage", "CPU request",
                               "New CPU request", "Change for all replicas", "Limit", "New limit",
                               "Stalled", "Expected", "Data", "Confidence"})
        columns += format(R"(<th scope="col"><button type="button">{}</button></th>)", column);
    return format(
        "{}<p>{}</p>\n<div class=\"wide\"><table><thead><tr>{}</tr></thead>\n{}</table></div>\n",
        heading, section_total_text(plan, section), columns, bodies);
}

} // namespace

std::string plan_html(const Plan& plan, const ViewOptions& /*view*/) {
    std::string sections;
    for (const Section section : all_sections)
        sections += section_html(plan, section);
    return format(R"({}<body>
<h1>CPU requests and limits</h1>
{}{}
<p id="tools" hidden><label>Show the containers whose name has <input type="search"></label> Click a heading to sort by it.</p>
<p id="matches" role="status"></p>
{}<footer>{}</footer>
<script type="module">
{}</script>
</body>
</html>
)",
                  page_start("CPU requests and limits", sizing_style),
                  paragraphs({introduction_of(plan)}, "introduction"),
                  paragraphs(total_sentences(plan), "total"), sections,
                  paragraphs(footnotes_of(plan), "note"), sizing_script);
}

} // namespace ts::rightsize
