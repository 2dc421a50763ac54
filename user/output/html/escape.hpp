#pragma once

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

} // namespace ts
