// The report of several traces.
#pragma once

#include "analysis/summary/multi_trace.hpp"

namespace ts {

std::string fleet_text(const Fleet& fleet, std::size_t top);

} // namespace ts
