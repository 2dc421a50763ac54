// This renders the metrics of docs/metrics.md in Prometheus's text format.
#pragma once

#include "serve/flight/flight_stats.hpp"
#include "serve/metrics/collector.hpp"

namespace ts {

// ProcessStats holds the metrics about throttlescope itself.
struct ProcessStats {
    std::string version;
    WallTime started;
    Duration cpu_time{};
    std::uint64_t resident_bytes = 0;
    std::optional<Duration> probe_time; // This is set if the kernel measures it.
    Duration last_render{};
    std::optional<FlightStats> flight;
};

// MetricsText renders a piece at a time, because the text for a thousand groups takes megabytes.
class MetricsText {
public:
    MetricsText(std::shared_ptr<const MetricsSnapshot> snapshot, ProcessStats process);

    // Appends about `bytes` bytes. Returns false if they were the last.
    bool append(std::string& text, std::size_t bytes);

private:
    std::shared_ptr<const MetricsSnapshot> snapshot_;
    ProcessStats process_;
    std::size_t family_ = 0;
    std::size_t series_ = 0;
};

} // namespace ts
