#include "output/text/style.hpp"

#include "base/format.hpp"
#include "base/text.hpp"

namespace ts {

std::string paint(std::string_view text, std::string_view colour, const ViewOptions& view) {
    return view.colour ? format("\x1b[{}m{}\x1b[0m", colour, text) : std::string(text);
}

std::string wrap_parts(const std::vector<std::string>& parts, std::size_t width,
                       std::string_view lead, std::string_view separator) {
    std::string text;
    std::string line(lead);
    for (const std::string& part : parts) {
        if (&part == parts.data()) {
            line += part;
        } else if (display_width(line) + display_width(separator) + display_width(part) > width) {
            text += line + "\n";
            line = std::string(display_width(lead), ' ') + part;
        } else {
            line += std::string(separator) + part;
        }
    }
    return text + line + "\n";
}

std::string wrap(std::string_view sentence, std::size_t width, std::string_view lead) {
    const auto words = split(sentence, ' ');
    return wrap_parts({words.begin(), words.end()}, width, lead, " ");
}

} // namespace ts
