// The JSON objects of docs/json.md. Each function returns whole lines.
#pragma once

#include "output/format.hpp"

namespace ts {

// `type` is "interval" or "summary". Only the first `top` groups are written.
std::string summary_json(const Summary& summary, std::string_view type, std::size_t top,
                         const Assessments& assessments = {});

// Returns the summary of `after`, which also holds the summary of `before` and the pairs of groups.
std::string comparison_json(const Summary& before, const Summary& after, std::size_t top);

// Returns a summary that has a group for each workload and node, and a summary of each trace.
std::string multi_trace_json(const MultiTrace& traces, std::size_t top);

// Returns a summary for each prediction. If there is none, it returns the summary of the replay.
std::string forecast_json(const Assessment& assessment);

std::string stall_detail_json(const StallDetail& detail, bool measures_waits);

std::string limits_json(const LimitTree& tree);
std::string conversion_json(const ContainerResources& resources);
std::string sample_json(const LimitRow& row, const CpuStat& change, Time end, Duration unix_offset);

} // namespace ts
