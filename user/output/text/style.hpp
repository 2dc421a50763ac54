// Colour and line breaks, for the outputs that people read.
#pragma once

#include "output/common/view_options.hpp"

#include <string>

namespace ts {

namespace colour {
constexpr std::string_view bold = "1";
constexpr std::string_view red = "1;31";
constexpr std::string_view green = "1;32";
constexpr std::string_view yellow = "33";
} // namespace colour

// Returns the text in that colour, if the view has colour.
std::string paint(std::string_view text, std::string_view colour, const ViewOptions& view);

// Joins the parts, and starts a new line between two parts where a line would be too long. The
// first line starts with `lead`, and the other lines are indented by its width.
std::string wrap_parts(const std::vector<std::string>& parts, std::size_t width,
                       std::string_view lead = "  ", std::string_view separator = " · ");

// Wraps a sentence between its words, in the same way.
std::string wrap(std::string_view sentence, std::size_t width, std::string_view lead);

} // namespace ts
