// The simulator needs time without holes, so the intervals that it replays are moved together.
#pragma once

#include "predict/demand/demand.hpp"

namespace ts {

// A Packed holds the activity of some intervals.
struct Packed {
    Interval time;
    Activity activity;
    Limit first_limit;
    std::vector<simulator::LimitChange> changes;
};

// The intervals must be sorted, and there must be at least one. The result begins at `start`.
Packed pack(const Demand& demand, const std::vector<Interval>& intervals, Time start);

} // namespace ts
