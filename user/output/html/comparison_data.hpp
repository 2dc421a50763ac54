// The page's data for --against. assets/data.d.ts describes it.
#pragma once

#include "output/format.hpp"
#include "output/json/helpers.hpp"

namespace ts {

// Returns the name of a trace file as the page shows it.
std::string file_label(const std::string& path);

json::Json comparison_json(const Summary& before, const Report& after, std::size_t max_groups);

} // namespace ts
