// The report on several traces, or on a folder of traces.
#pragma once

#include "app/options.hpp"
#include "output/common/view_options.hpp"
#include "query/condition.hpp"

namespace ts {

bool names_many_traces(const SourceOptions& options);

// A trace that cannot be read is skipped with a warning, and the exit status is then 1.
ExitStatus report_many(SourceOptions options, const OutputOptions& output, const ViewOptions& view,
                       const std::vector<Condition>& gate);

} // namespace ts
