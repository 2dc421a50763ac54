// Handling text, and above all text that a container chose.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ts {

struct Character {
    char32_t code = 0;
    std::size_t length = 0; // in bytes
};
// A byte that is not UTF-8 is a question mark.
std::vector<Character> characters_of(std::string_view bytes);

// Valid UTF-8, with each byte that was not written as \xNN.
std::string valid_utf8(std::string_view bytes);

// The same, and also for whatever a terminal would act on or reorder.
std::string printable(std::string_view bytes);

// 'printable(bytes)', for messages.
std::string quote(std::string_view bytes);

// Returns the number of terminal columns that the text takes. A wide character takes two columns,
// and a combining mark takes none.
std::size_t display_width(std::string_view utf8);
std::size_t display_width(const Character& character);

// Adds spaces until the text takes at least `width` columns.
std::string pad_right(std::string utf8, std::size_t width);

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

// Empty pieces are left out.
std::vector<std::string_view> split(std::string_view text, char separator);

// From the line that starts with `key` and then a colon or a blank, the rest. Empty if none does.
std::string_view value_of(std::string_view lines, std::string_view key);

bool is_hex(std::string_view text); // in lower case, and not empty

// Nothing unless all of the text is a number that fits.
template <typename Integer> std::optional<Integer> to_integer(std::string_view text) {
    Integer value{};
    const char* end = text.data() + text.size();
    const auto result = std::from_chars(text.data(), end, value);
    return result.ec == std::errc{} && result.ptr == end ? std::optional(value) : std::nullopt;
}

} // namespace ts
