// The report of several traces.
#pragma once

#include "analysis/summary/multi_trace.hpp"

namespace ts {

std::string multi_trace_text(const MultiTrace& traces, std::size_t top);

} // namespace ts
