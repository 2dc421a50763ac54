// Short phrases that every output uses for the same thing.
#pragma once

#include "analysis/summary/summary.hpp"
#include "query/field.hpp"

namespace ts {

// A Row holds the cells of one line of a table.
using Row = std::vector<std::string>;

// Returns the value with its unit, as in `83 ms`, or `unknown`.
std::string format_field_value(const FieldValue& value, Unit unit);

// Returns text such as `0.6 CPUs`.
std::string format_cpus(double cpus);

// Returns the group's average usage and its share of the limit, as in `395m (66%)`.
std::string format_usage(const GroupSummary& group);

// Returns the group's verdict as people read it, as in `barely throttled`.
std::string format_verdict(const GroupSummary& group, bool complete);

// Adds the latency p99, and the share of the requests that met a stall or its backlog.
void add_request_cells(Row& row, const RequestStats& requests);

// Returns text such as `12 events and 1 probe run`.
std::string format_losses(const Losses& lost);
// The sentence has no capital letter and no full stop.
std::string lost_samples_sentence(std::uint64_t samples);

// Returns text such as `lost 12 events, and the trace is truncated`.
std::string format_missing_data(const Summary& summary);

// Returns a sentence about what cannot be seen in this kind of sandbox.
std::string sandbox_note(Sandbox sandbox);

// Returns a sentence for each of the host's caveats, and for each kind of sandbox in the summary.
std::vector<std::string> caveats_of(const Summary& summary);

// Returns the line that ends a list which --top has shortened.
std::string format_more_rows(std::size_t shown, std::size_t total);

// Returns how many threads a language runtime runs, and why.
std::string format_runtime(const LanguageRuntime& runtime, const Limit& limit);

// Returns `its pod` or `its scope`, for a limit that is merged into a container's row.
std::string_view merged_limit_owner(const Identity& merged_limit);

// Returns nothing unless this kernel may discard unused slices.
std::optional<std::string> slice_expiry_warning(std::string_view kernel);

// Returns text such as `make exited with status 2`.
std::string format_command(const CommandResult& command);

} // namespace ts
