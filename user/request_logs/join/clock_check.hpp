// A frozen group sends no reply. If a log's replies fall inside freezes, then either its clock
// differs from the node's, or some other process sent them.
#pragma once

#include "request_logs/sorted_records.hpp"

namespace ts::request_logs {

constexpr Duration max_clock_shift = std::chrono::seconds(10);
// A shorter freeze says too little, given that many logs are exact only to a millisecond.
constexpr Duration min_useful_freeze = std::chrono::milliseconds(6);

struct WallInterval {
    WallTime start;
    WallTime end;
};

struct ClockMismatch {
    std::uint64_t replies_in_freezes = 0;
    // Adding this to the log's times moves the replies out of the freezes.
    std::optional<Duration> shift = {};
    // This one fits about as well, usually because the freezes repeat in each period.
    std::optional<Duration> other_shift = {};
};

// Returns nothing if the log agrees with the freezes of a group, which must be in time order.
// `is_of_group` says for each origin whether the group served it.
std::optional<ClockMismatch> check_clock(const SortedRecords& records,
                                         const std::vector<bool>& is_of_group,
                                         std::span<const WallInterval> freezes);

} // namespace ts::request_logs
