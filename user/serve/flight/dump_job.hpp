// The slow part of the flight recorder: cutting traces, and saving them.
#pragma once

#include "serve/flight/extract.hpp"

namespace ts {

struct FlightJob {
    Excerpt excerpt;
    std::string owner;
    std::string cause; // for the log
    Time moment;       // that the trace must hold
};

struct Batch {
    std::string folder;
    std::uint64_t most_disk = 0;
    History history;
    std::vector<FlightJob> jobs; // with none, it only checks the folder
};

struct BatchResult {
    std::vector<std::string> log;
    std::uint64_t written = 0;
    std::uint64_t failed = 0;
    std::uint64_t deleted = 0;
    std::optional<std::uint64_t> disk_bytes;
};

BatchResult write_batch(const Batch& batch);

} // namespace ts
