// What the HTML pages share.
#pragma once

#include "base/format.hpp"

#include <string>
#include <string_view>

namespace ts {

// Returns the text for use between tags. It is not safe inside an attribute.
inline std::string as_html(std::string_view text) {
    std::string html;
    for (const char one : text)
        html += one == '<'   ? "&lt;"
                : one == '>' ? "&gt;"
                : one == '&' ? "&amp;"
                             : std::string(1, one);
    return html;
}

// Returns a page up to its body. The policy lets the page load nothing.
inline std::string page_start(std::string_view title, std::string_view style) {
    return format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{}</title>
<style>
{}</style>
</head>
)",
                  as_html(title), style);
}

} // namespace ts
