// A RequestLog holds the requests of one or more log files. The files are read once, and the
// requests can then be joined with any number of traces.
#pragma once

#include "base/input.hpp"
#include "request_logs/sorted_records.hpp"

namespace ts::request_logs {

// A Message is for standard error. One that is not a warning only says what was done.
struct Message {
    std::string text;
    bool is_warning = true;
};

struct RequestLog {
    std::string name; // This is for messages, such as "'access.log'" or "the 3 request logs".
    // The option that sets `offset`, which has already been added to every time.
    std::string offset_option = "--log-offset";
    Duration offset{};
    std::vector<Origin> origins;
    SortedRecords records;
    std::vector<Message> messages;

    // These cover only the origins that are used.
    std::uint64_t requests = 0;
    WallTime first_end = WallTime::max();
    WallTime last_end = WallTime::min();
};

// Throws an Error that says what to configure if a file cannot be used. The path "-" means standard
// input.
RequestLog read_logs(const std::vector<std::string>& paths, Duration offset);
RequestLog read_log(Input input, Duration offset = {});

} // namespace ts::request_logs
