#pragma once

#include "output/format.hpp"

namespace ts {

// Returns the JSON that the page's script draws. assets/data.d.ts describes it. `before` is the
// summary of --against, or null.
std::string page_data(const Report& report, const Summary* before, const ViewOptions& view);

} // namespace ts
