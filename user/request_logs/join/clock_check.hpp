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
    // This is 0 if there are too few to count as evidence. There is then always a shift.
    std::uint64_t replies_in_freezes = 0;
    // Adding this to the log's times moves the replies out of the freezes.
    std::optional<Duration> shift = {};
    // This one fits about as well, usually because the freezes repeat in each period.
    std::optional<Duration> other_shift = {};
};

// These are the requests that one group served.
struct GroupRequests {
    const SortedRecords& records;
    const std::vector<bool>& served; // This has an entry for each origin.
    bool timed_by_server = false;
};

// Returns nothing if the requests agree with the group's freezes, which must be in time order.
std::optional<ClockMismatch> check_clock(const GroupRequests& requests,
                                         std::span<const WallInterval> freezes);

} // namespace ts::request_logs
