#include "output/html/report.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "output/text/report.hpp"
#include "page_assets.h"

namespace ts {
namespace {

std::string as_html(std::string_view text) {
    std::string html;
    for (const char one : text)
        html += one == '<'   ? "&lt;"
                : one == '>' ? "&gt;"
                : one == '&' ? "&amp;"
                             : std::string(1, one);
    return html;
}

// Only a string can hold one, and there it could end the element.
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

} // namespace

std::string page_html(const PageContents& contents) {
    return format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>CPU throttling on {}</title>
<style>
{}</style>
</head>
<body>
<noscript><p>The charts need JavaScript.</p><pre>{}</pre></noscript>
<script type="application/json" id="data">{}</script>
<script type="module">
{}</script>
</body>
</html>
)",
                  as_html(printable(contents.summary.host.name)), page_style,
                  as_html(report_text(contents.summary, {}, contents.forecasts)),
                  without_tags(page_data(contents)), page_script);
}

} // namespace ts
