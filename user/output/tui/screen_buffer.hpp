// What a full-screen view shows, as plain lines.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ts {

enum class TextStyle : std::uint8_t { plain, strong, bar, trouble, fine, stalls };

struct Span {
    std::string text;
    TextStyle style = TextStyle::plain;
};

struct Line {
    std::vector<Span> spans;
    bool selected = false;
};

struct ScreenSize {
    std::size_t rows = 24;
    std::size_t columns = 80;
};

// Returns the text in exactly that many columns. It adds spaces, or leaves out the middle.
std::string fit(std::string_view utf8, std::size_t columns);

// Replaces each character that is not ASCII, and keeps the width of the text.
std::string in_ascii(std::string_view utf8);

} // namespace ts
