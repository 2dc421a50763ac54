// Reads the workloads from a Prometheus that scrapes `serve --sizing`.
#pragma once

#include "rightsize/goals.hpp"
#include "rightsize/prometheus/cluster_labels.hpp"
#include "rightsize/workload.hpp"

namespace ts::rightsize {

struct ReadOptions {
    std::int64_t end = 0; // This is in Unix seconds.
    Duration window{};
    std::string matchers;
    Duration min_data{};
    std::function<void(double share)> show_progress;
};

struct ReadResult {
    std::vector<Workload> workloads;
    ClusterLabels cluster;
    // For this many hours of single workloads, some of the series were missing.
    std::size_t incomplete_hours = 0;
};

// Throws an Error if the series are from several clusters.
ReadResult read_workloads(prometheus::Client& client, const ReadOptions& options,
                          const Goals& goals);

} // namespace ts::rightsize
