// These functions decode the probes' records, which can be shorter than their structs.
#pragma once

#include "event.hpp"
#include "records.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace ts {

using RecordBytes = std::span<const std::byte>;

// Fields beyond the end of the record are set to 0.
template <typename Record> Record decode(RecordBytes bytes) {
    if (bytes.size() >= sizeof(Record)) {
        // In this separate case, the compiler leaves out the zeros and copies with a few moves.
        Record whole{};
        std::memcpy(&whole, bytes.data(), sizeof(whole));
        return whole;
    }
    Record part{};
    std::memcpy(&part, bytes.data(), bytes.size());
    return part;
}

template <typename Visitor> void for_each_scanned_queue(RecordBytes scan, Visitor visit) {
    for (std::size_t at = sizeof(ts_scan_record); at + sizeof(ts_scanned_queue) <= scan.size();
         at += sizeof(ts_scanned_queue))
        visit(decode<ts_scanned_queue>(scan.subspan(at, sizeof(ts_scanned_queue))));
}

inline Duration to_duration(std::uint64_t nanoseconds) {
    return Duration(static_cast<Duration::rep>(nanoseconds));
}

inline Time time_of(const ts_header& header) {
    return Time(to_duration(header.time));
}

inline bool has_flag(const ts_header& header, ts_flag flag) {
    return (header.flags & flag) != 0;
}

} // namespace ts
