// Turns the labels of throttlescope_sizing_info into a workload's names and settings.
#pragma once

#include "prometheus/client.hpp"
#include "rightsize/workload.hpp"

namespace ts::rightsize {

// Without honor_labels, Prometheus renames a label that the scraped pod has too.
std::string_view label_of(const prometheus::Series& series, std::string_view key);

// Returns a number that a label holds, or nothing if it is not a plausible amount.
std::optional<double> amount_in(const prometheus::Series& series, std::string_view key);

// Returns the label `limit_cores` in millicores, or nothing if there is no limit.
std::optional<std::int64_t> limit_in(const prometheus::Series& series);

Workload workload_described_by(const prometheus::Series& series);

} // namespace ts::rightsize
