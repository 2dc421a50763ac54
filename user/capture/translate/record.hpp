// Reading the probes' records, which are only as long as they need to be.
#pragma once

#include "event.hpp"
#include "records.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace ts {

using RecordBytes = std::span<const std::byte>;

// Fields beyond the record's end read as 0.
template <typename Record> Record decode(RecordBytes bytes) {
    Record record{};
    // With a size that is known here, the copy is a few moves.
    if (bytes.size() >= sizeof(record))
        std::memcpy(&record, bytes.data(), sizeof(record));
    else
        std::memcpy(&record, bytes.data(), bytes.size());
    return record;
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
