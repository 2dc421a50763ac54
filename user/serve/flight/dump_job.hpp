// This is the slow part of the flight recorder, which extracts traces and saves them.
#pragma once

#include "serve/flight/extract.hpp"

namespace ts {

struct DumpJob {
    DumpScope scope;
    std::string workload;
    std::string cause; // This is used in the log.
    Time trigger_time; // The trace must include this time.
};

struct DumpBatch {
    std::string folder;
    std::uint64_t max_disk = 0;
    History history;
    std::vector<DumpJob> jobs; // If there are no jobs, only the folder is checked.
};

struct DumpResult {
    std::vector<std::string> log;
    std::uint64_t written = 0;
    std::uint64_t failed = 0;
    std::uint64_t deleted = 0;
    std::optional<std::uint64_t> disk_bytes;
};

DumpResult write_batch(const DumpBatch& batch);

} // namespace ts
