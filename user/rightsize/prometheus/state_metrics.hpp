// Reads the metrics of kube-state-metrics, if Prometheus has them.
#pragma once

#include "rightsize/owners.hpp"
#include "rightsize/prometheus/reader.hpp"

namespace ts::rightsize {

void add_state_metrics(prometheus::Client& client, const ReadOptions& options,
                       const ClusterLabels& cluster, ClusterObjects& objects);

} // namespace ts::rightsize
