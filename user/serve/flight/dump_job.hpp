// The slow part of the flight recorder: cutting traces, and saving them.
#pragma once

#include "serve/flight/extract.hpp"

namespace ts {

struct DumpJob {
    Excerpt excerpt;
    std::string owner;
    std::string cause; // for the log
    Time moment;       // that the trace must hold
};

struct DumpBatch {
    std::string folder;
    std::uint64_t max_disk = 0;
    History history;
    std::vector<DumpJob> jobs; // with none, it only checks the folder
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
