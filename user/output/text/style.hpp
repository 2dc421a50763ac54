// How text is set, for the outputs that people read.
#pragma once

#include <string>
#include <vector>

namespace ts {

struct Style {
    bool colour = false;
    std::size_t width = 100;
};

namespace colour {
constexpr std::string_view bold = "1";
constexpr std::string_view red = "1;31";
constexpr std::string_view green = "1;32";
constexpr std::string_view yellow = "33";
} // namespace colour

std::string paint(std::string_view text, std::string_view colour, const Style& style);

// Joins the parts, and breaks between them where a line would be too long. The first line starts
// with `lead`, and the others with as many spaces.
std::string flow(const std::vector<std::string>& parts, std::size_t width,
                 std::string_view lead = "  ", std::string_view separator = " · ");

// The same, between words.
std::string wrap(std::string_view sentence, std::size_t width, std::string_view lead);

} // namespace ts
