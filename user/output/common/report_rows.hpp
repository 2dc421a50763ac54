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
    unread,
    cpu_consumers,
    busiest_functions,
    stacks,
    throttled_threads,
    child_cgroups,
    run_queue_latency,
    noisy_neighbours,
    worst_episodes,
    longest_stalls
};

struct ReportRow {
    ReportTopic topic;
    std::string_view title;
    std::vector<std::string> parts;
};

// Returns text such as `p50 9 ms`, `p99 467 ms` and `744 requests`, or nothing if requests were not
// timed.
std::vector<std::string> latency_parts(const GroupSummary& group);

// Returns text such as `612 ms from 12:04:10.250, with 7 stalls of 540 ms in total`.
std::string format_episode(const DatedEpisode& dated);

// Returns a row for each topic on which there is something to say.
std::vector<ReportRow> report_rows(const GroupSummary& group);

} // namespace ts
