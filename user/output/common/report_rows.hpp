// The measurements behind a verdict, in the same words for the report, the page and top.
#pragma once

#include "analysis/summary/summary.hpp"

namespace ts {

enum class ReportTopic : std::uint8_t {
    limit,
    usage,
    kernel_counters,
    stalls,
    freezes,
    latency,
    cpu_consumers,
    throttled_threads,
    child_cgroups,
    run_queue_latency,
    noisy_neighbours,
    longest_stalls
};

struct ReportRow {
    ReportTopic topic;
    std::string_view title;
    std::vector<std::string> parts;
};

// Returns a row for each topic on which there is something to say.
std::vector<ReportRow> report_rows(const GroupSummary& group);

} // namespace ts
