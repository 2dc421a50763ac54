#include "base/text.hpp"

#include "base/format.hpp"

#include <utf8proc.h>

#include <algorithm>

namespace ts {
namespace {

// Returns a character of length 0 if the bytes do not start with valid UTF-8.
Character first_character(std::string_view bytes) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t length = utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()), std::ssize(bytes), &code);
    return length > 0 ? Character{static_cast<char32_t>(code), static_cast<std::size_t>(length)}
                      : Character{};
}

bool acts_on_terminal(char32_t code) {
    const bool control = code < 0x20 || (code >= 0x7f && code <= 0x9f);
    const bool reorders = code == 0x61c || code == 0x200e || code == 0x200f ||
                          (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return control || reorders;
}

std::string escape(std::string_view bytes, bool for_terminal) {
    std::string text;
    text.reserve(bytes.size());
    while (!bytes.empty()) {
        const Character character = first_character(bytes);
        const std::string_view piece = bytes.substr(0, std::max<std::size_t>(character.length, 1));
        if (character.length == 0 || (for_terminal && acts_on_terminal(character.code))) {
            for (const char byte : piece)
                text += format("\\x{:02x}", static_cast<unsigned char>(byte));
        } else {
            text += piece;
        }
        bytes.remove_prefix(piece.size());
    }
    return text;
}

} // namespace

std::vector<Character> characters_of(std::string_view bytes) {
    std::vector<Character> characters;
    for (; !bytes.empty(); bytes.remove_prefix(characters.back().length)) {
        const Character character = first_character(bytes);
        characters.push_back(character.length > 0 ? character : Character{'?', 1});
    }
    return characters;
}

std::string valid_utf8(std::string_view bytes) {
    return escape(bytes, false);
}

std::string printable(std::string_view bytes) {
    return escape(bytes, true);
}

std::string quote(std::string_view bytes) {
    return "'" + printable(bytes) + "'";
}

std::size_t display_width(const Character& character) {
    return static_cast<std::size_t>(
        utf8proc_charwidth(static_cast<utf8proc_int32_t>(character.code)));
}

std::size_t display_width(std::string_view utf8) {
    std::size_t width = 0;
    while (!utf8.empty()) {
        const Character character = first_character(utf8);
        width += character.length > 0 ? display_width(character) : 1;
        utf8.remove_prefix(std::max<std::size_t>(character.length, 1));
    }
    return width;
}

std::string pad_right(std::string utf8, std::size_t width) {
    return utf8.append(width - std::min(width, display_width(utf8)), ' ');
}

std::string_view without_byte_order_mark(std::string_view utf8) {
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    return utf8.substr(utf8.starts_with(mark) ? mark.size() : 0);
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const std::size_t first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos)
        return {};
    return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string_view value_of(std::string_view lines, std::string_view key) {
    for (const std::string_view line : split(lines, '\n')) {
        if (line.starts_with(key) && line.find_first_of(": ", key.size()) == key.size())
            return trim(line.substr(key.size() + 1));
    }
    return {};
}

bool is_hex(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z')
            letter = static_cast<char>(letter - 'A' + 'a');
    }
    return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    while (!text.empty()) {
        const std::size_t length = std::min(text.find(separator), text.size());
        if (length > 0)
            pieces.push_back(text.substr(0, length));
        text.remove_prefix(std::min(length + 1, text.size()));
    }
    return pieces;
}

} // namespace ts
