// The report of several traces.
#pragma once

#include "analysis/fleet.hpp"

namespace ts {

std::string fleet_text(const Fleet& fleet, std::size_t top);

} // namespace ts
