// What a full-screen view shows, as plain lines.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ts {

enum class Look : std::uint8_t { plain, strong, bar, trouble, fine, stalls };

struct Piece {
    std::string text;
    Look look = Look::plain;
};

struct Line {
    std::vector<Piece> pieces;
    bool selected = false;
};

struct ScreenSize {
    std::size_t rows = 24;
    std::size_t columns = 80;
};

// The cells that it takes on a terminal, where some characters take two.
std::size_t cells_of(std::string_view utf8);

// Padded to that many cells, or with its middle left out.
std::string fit(std::string_view utf8, std::size_t cells);

// With a character of ASCII for each of the others.
std::string in_ascii(std::string_view utf8);

} // namespace ts
