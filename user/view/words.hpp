// The names that every output uses for the same thing.
#pragma once

#include "analysis/summary.hpp"

#include <string_view>

namespace ts {

std::string_view name_of(KernelModel model);
std::string_view name_of(GrantKind kind);
std::string_view name_of(PeriodKind kind);
std::string_view name_of(SwitchKind kind);

// `12 events and 1 probe run`
std::string show_losses(const Losses& lost);

// `lost 12 events, and the trace is cut short`
std::string show_gaps(const Summary& summary);

// `make exited with status 2`
std::string show_command(const CommandResult& command);

} // namespace ts
