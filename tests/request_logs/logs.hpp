// These helpers let a test read a log from text.
#pragma once

#include "request_logs/request_log.hpp"
#include "support.hpp"

namespace ts::request_logs {

// This is 2026-03-01T12:00:00Z, according to `date -d 2026-03-01T12:00:00Z +%s`.
constexpr WallTime noon{1'772'366'400s};

inline RequestLog log_of(std::string_view text, Duration offset = {}) {
    return read_log(Input::of(text, "'log'"), offset);
}

// A Logged is the start of a request, counted from noon, and its latency.
using Logged = std::pair<Duration, Duration>;

inline std::vector<Logged> requests_in(const RequestLog& log) {
    std::vector<Logged> requests;
    for (SortedRecords::Cursor cursor(log.records, WallTime::min()); cursor.current() != nullptr;
         cursor.advance()) {
        const Record& record = *cursor.current();
        if (log.origins[record.origin].used)
            requests.emplace_back(record.end - record.latency - noon, record.latency);
    }
    return requests;
}

inline std::string text_of(const std::vector<Message>& messages, bool only_warnings = false) {
    std::string text;
    for (const Message& message : messages) {
        if (message.is_warning || !only_warnings)
            text += message.text + "\n";
    }
    return text;
}

} // namespace ts::request_logs
