// One live trace, from the options to its end: what every command that traces has in common.
#pragma once

#include "analysis/summary.hpp"
#include "cli/options.hpp"

namespace ts {

// Tells the listener what it finds, and flushes the output as it goes. Gives the result of the
// traced command, if there is one.
std::optional<CommandResult> trace_kernel(const TraceOptions& options, Listener& listener,
                                          Output& output);

ExitStatus status_for(const std::optional<CommandResult>& command);

} // namespace ts
