#pragma once

#include <string>
#include <string_view>

namespace ts {

// Returns the bytes in zlib's format. Level 1 is the quickest, and level 9 compresses most.
std::string compressed(std::string_view bytes, int level);

std::string base64_of(std::string_view bytes);

} // namespace ts
