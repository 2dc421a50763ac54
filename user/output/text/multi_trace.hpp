// The text of a report on several traces.
#pragma once

#include "analysis/summary/multi_trace.hpp"
#include "output/common/view_options.hpp"

namespace ts {

std::string multi_trace_text(const MultiTrace& traces, const ViewOptions& view);

} // namespace ts
