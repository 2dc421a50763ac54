#pragma once

#include <string_view>

namespace ts {

// Returns whether the value of an Accept-Encoding header allows gzip.
bool accepts_gzip(std::string_view header);

} // namespace ts
