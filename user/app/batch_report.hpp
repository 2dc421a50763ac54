// The report on several traces, or on a folder of traces.
#pragma once

#include "analysis/summary/multi_trace.hpp"
#include "app/options.hpp"
#include "query/condition.hpp"

namespace ts {

class DemandExtractor;

bool names_many_traces(const SourceOptions& options);

// It writes the results. Its second argument has the request logs, which have been read.
using BatchWriter = std::function<void(const MultiTrace&, const SourceOptions&)>;

// It is called for each trace, for a command that needs more than the summaries.
using TraceVisitor = std::function<void(const Summary&, DemandExtractor&)>;

// Returns the options with each folder replaced by its traces. Refuses options that conflict.
SourceOptions find_and_check_traces(SourceOptions options, const OutputOptions& output);

// A trace that cannot be read is skipped with a warning, and the exit status is then 1.
ExitStatus report_many(SourceOptions options, const std::vector<Condition>& gate,
                       const BatchWriter& write, const TraceVisitor& visit = {});

} // namespace ts
