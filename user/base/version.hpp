#pragma once

#include <string_view>

namespace ts {

// Returns the program's version, which CMakeLists.txt sets.
std::string_view version();

} // namespace ts
