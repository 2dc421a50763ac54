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
    std::vector<std::string> words;
    for (const std::string_view word : split(sentence, ' ')) {
        // A unit stays on the same line as its number.
        const std::string_view bare = word.substr(0, word.find_first_of(".,)"));
        if (!words.empty() && (bare == "s" || bare == "ms" || bare == "µs"))
            words.back() += format(" {}", word);
        else
            words.emplace_back(word);
    }
    return wrap_parts(words, width, lead, " ");
}

} // namespace ts
