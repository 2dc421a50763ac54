#include "output/tui/screen_buffer.hpp"

#include "base/text.hpp"

#include <cwchar>

namespace ts {
namespace {

std::size_t width_of(const Character& character) {
    // In a locale with no UTF-8 it is -1, and the character is shown as one of ASCII.
    const int width = wcwidth(static_cast<wchar_t>(character.code));
    return width < 0 ? 1 : static_cast<std::size_t>(width);
}

} // namespace

std::size_t cells_of(std::string_view utf8) {
    std::size_t cells = 0;
    for (const Character& character : characters_of(utf8))
        cells += width_of(character);
    return cells;
}

std::string fit(std::string_view utf8, std::size_t cells) {
    std::string text(utf8);
    if (cells_of(utf8) > cells) {
        // Names differ most at their ends.
        const std::vector<Character> characters = characters_of(utf8);
        std::size_t used = 1;
        std::size_t head = 0;
        std::size_t tail = 0;
        auto front = characters.begin();
        for (; used + width_of(*front) <= cells / 2; ++front) {
            used += width_of(*front);
            head += front->length;
        }
        for (auto back = characters.rbegin(); used + width_of(*back) <= cells; ++back) {
            used += width_of(*back);
            tail += back->length;
        }
        text = std::string(utf8.substr(0, head)) + (cells > 0 ? "…" : "") +
               std::string(utf8.substr(utf8.size() - tail));
    }
    return text.append(cells - cells_of(text), ' ');
}

std::string in_ascii(std::string_view utf8) {
    constexpr std::u32string_view drawn = U"▁▂▃▄▅▆▇█░━·–µ×→←↑↓✗⋮…";
    constexpr std::string_view plain = "1234567#%=.-ux><^vx:~";
    static_assert(drawn.size() == plain.size());
    std::string text;
    for (const Character& character : characters_of(utf8)) {
        const std::size_t place = drawn.find(character.code);
        text += character.code < 0x80  ? static_cast<char>(character.code)
                : place < plain.size() ? plain[place]
                                       : '?';
    }
    return text;
}

} // namespace ts
