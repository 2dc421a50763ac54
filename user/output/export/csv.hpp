#pragma once

#include <string>
#include <string_view>

namespace ts {

// Returns the text as one cell. It is quoted if necessary, and no spreadsheet takes it for a
// formula.
std::string csv_text(std::string_view text);

} // namespace ts
