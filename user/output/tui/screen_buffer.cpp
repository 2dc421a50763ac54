#include "output/tui/screen_buffer.hpp"

#include "base/text.hpp"

namespace ts {

std::string fit(std::string_view utf8, std::size_t columns) {
    if (display_width(utf8) <= columns)
        return pad_right(std::string(utf8), columns);
    // The middle is left out, because names differ most at their ends.
    const std::vector<Character> characters = characters_of(utf8);
    std::size_t used = 1;
    std::size_t head = 0;
    std::size_t tail = 0;
    for (auto front = characters.begin(); used + display_width(*front) <= columns / 2; ++front) {
        used += display_width(*front);
        head += front->length;
    }
    for (auto back = characters.rbegin(); used + display_width(*back) <= columns; ++back) {
        used += display_width(*back);
        tail += back->length;
    }
    return pad_right(std::string(utf8.substr(0, head)) + (columns > 0 ? "…" : "") +
                         std::string(utf8.substr(utf8.size() - tail)),
                     columns);
}

std::string in_ascii(std::string_view utf8) {
    constexpr std::u32string_view drawn = U"▁▂▃▄▅▆▇█░━·–µ×→←↑↓✗⋮…";
    constexpr std::string_view plain = "1234567#%=.-ux><^vx:~";
    static_assert(drawn.size() == plain.size());
    std::string text;
    for (const Character& character : characters_of(utf8)) {
        if (character.code < 0x80)
            text += static_cast<char>(character.code);
        else if (const std::size_t index = drawn.find(character.code); index < plain.size())
            text += plain[index];
        else
            text.append(display_width(character), '?');
    }
    return text;
}

} // namespace ts
