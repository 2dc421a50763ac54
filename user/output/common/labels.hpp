// The names that every output uses for the same thing.
#pragma once

#include "analysis/summary/summary.hpp"

#include <string_view>

namespace ts {

std::string_view name_of(KernelModel model);
std::string_view name_of(GrantKind kind);
std::string_view name_of(PeriodKind kind);
std::string_view name_of(SwitchKind kind);

// `12 events and 1 probe run`
std::string format_losses(const Losses& lost);

// `lost 12 events, and the trace is cut short`
std::string format_missing_data(const Summary& summary);

// `api (Go 1.19) runs 64 threads at once, and the quota feeds 1.2: Go before 1.25 ignores the
// limit`
std::string format_runtime(const LanguageRuntime& runtime, const Limit& limit);

// What sets the size of its pool: `GOMAXPROCS`.
std::string_view pool_setting(const LanguageRuntime& runtime);

// `its pod`, for a limit that is shown in a container's row.
std::string_view merged_limit_owner(const Identity& merged_limit);

std::string slice_expiry_warning(std::string_view kernel);

// `make exited with status 2`
std::string format_command(const CommandResult& command);

} // namespace ts
