// These functions handle text, including untrusted text that comes from a container.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ts {

struct Character {
    char32_t code = 0;
    std::size_t length = 0; // The length is in bytes.
};
// Decodes UTF-8. Each invalid byte becomes a question mark.
std::vector<Character> characters_of(std::string_view bytes);

// Returns valid UTF-8, in which each invalid byte is written as \xNN.
std::string valid_utf8(std::string_view bytes);

// Works like valid_utf8(), and also escapes the characters that control a terminal or reorder text.
std::string printable(std::string_view bytes);

// Returns printable(bytes) in single quotes, for use in messages.
std::string quote(std::string_view bytes);

// Returns the number of terminal columns that the text takes. A wide character takes two columns,
// and a combining mark takes none.
std::size_t display_width(std::string_view utf8);
std::size_t display_width(const Character& character);

// Adds spaces until the text takes at least `width` columns.
std::string pad_right(std::string utf8, std::size_t width);

std::string_view without_byte_order_mark(std::string_view utf8);
std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

// Splits the text, and leaves out empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);

// Returns the rest of the line that starts with `key` and then a colon or a space. It is empty if
// there is no such line.
std::string_view value_of(std::string_view lines, std::string_view key);

// Returns whether the text is lower-case hexadecimal and not empty.
bool is_hex(std::string_view text);

// Returns nothing unless the whole text is a number that fits in the type.
template <typename Integer> std::optional<Integer> to_integer(std::string_view text) {
    Integer value{};
    const char* end = text.data() + text.size();
    const auto result = std::from_chars(text.data(), end, value);
    return result.ec == std::errc{} && result.ptr == end ? std::optional(value) : std::nullopt;
}

} // namespace ts
