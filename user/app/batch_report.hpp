// `report` on several traces, or on a folder of them.
#pragma once

#include "cli/parser/common_options.hpp"

namespace ts {

bool names_many_traces(const SourceOptions& options);

// One that cannot be read is told of and passed over, and the status is then 1.
ExitStatus report_many(SourceOptions options, const OutputOptions& output,
                       std::optional<std::size_t> top, const std::vector<Condition>& gate);

} // namespace ts
