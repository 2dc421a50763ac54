// The HTML format. The report is one file that needs nothing else, so the script and the style
// from assets/ are built into the binary.
#include "base/format.hpp"
#include "base/text.hpp"
#include "output/html/markup.hpp"
#include "output/html/report_data.hpp"
#include "output/sizing/renderers.hpp"
#include "output/text/multi_trace.hpp"
#include "output/text/report.hpp"
#include "page_assets.h"

namespace ts {
namespace {

// Escapes each "<". In JSON it occurs only in strings, where it could end the script element.
std::string without_tags(std::string_view json) {
    std::string text;
    text.reserve(json.size());
    for (const char one : json) {
        if (one == '<')
            text += "\\u003c";
        else
            text += one;
    }
    return text;
}

std::string page_html(const Report& report, const Summary* before, const ViewOptions& view) {
    const std::string all_traces =
        report.all_traces != nullptr ? text_before_worst_trace(*report.all_traces) : "";
    return format(
        R"({}<body>
<noscript><p>The charts need JavaScript.</p><pre>{}</pre></noscript>
<script type="application/json" id="data">{}</script>
<script type="module">
{}</script>
</body>
</html>
)",
        page_start("CPU throttling on " + printable(report.summary.host.name), page_style),
        as_html(all_traces +
                report_text(report.summary, {}, report.assessments, report.source.unmatched)),
        without_tags(page_data(report, before, view)), page_script);
}

} // namespace

Format html_format() {
    Format html{.name = "html",
                .file_ending = ".html",
                .needs_timeline = true,
                .explains_every_group = true,
                .draws_trade_offs = true,
                .is_for_terminals = false};
    html.report = [](const Report& report, const ViewOptions& view) {
        return page_html(report, nullptr, view);
    };
    html.comparison = [](const Summary& before, const Report& after, const ViewOptions& view) {
        return page_html(after, &before, view);
    };
    html.sizing = rightsize::plan_html;
    return html;
}

} // namespace ts
