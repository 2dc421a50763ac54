// These functions print messages for the user. They use standard error, so that messages never mix
// with the results.
#pragma once

#include <string_view>

namespace ts {

// Prints a problem, as "throttlescope: MESSAGE".
void warn(std::string_view message);

// Prints a line with no prefix.
void inform(std::string_view line);

// Shows a progress line if standard error is a terminal. The next message replaces it.
void show_status(std::string_view line);
void clear_status();

// Returns whether the descriptor is a terminal that understands escape codes.
bool supports_escape_codes(int descriptor);

} // namespace ts
