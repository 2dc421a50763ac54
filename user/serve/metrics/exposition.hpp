// The metrics of docs/metrics.md, in Prometheus's text format.
#pragma once

#include "serve/metrics/collector.hpp"

namespace ts {

struct FlightStats {
    std::uint64_t written = 0;
    std::uint64_t failed = 0;
    std::uint64_t held_back = 0; // by a cool-down
    std::uint64_t deleted = 0;
    std::uint64_t disk_bytes = 0;
    std::uint64_t history_bytes = 0;
    Duration history{};
};

// What the tool says of itself.
struct ProcessStats {
    std::string version;
    WallTime started;
    Duration cpu_time{};
    std::uint64_t resident_bytes = 0;
    std::optional<Duration> probe_time; // if the kernel keeps count
    Duration last_render{};
    std::optional<FlightStats> flight;
};

// A piece at a time, since a thousand groups make megabytes.
class MetricsText {
public:
    MetricsText(std::shared_ptr<const MetricsSnapshot> readings, ProcessStats own);

    // Appends about that many bytes. False if they were the last.
    bool append(std::string& text, std::size_t bytes);

private:
    std::shared_ptr<const MetricsSnapshot> readings_;
    ProcessStats own_;
    std::size_t family_ = 0;
    std::size_t series_ = 0;
};

} // namespace ts
