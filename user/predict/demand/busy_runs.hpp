// A BusyRunFinder finds the times in which a group ran flat out, as it does when a program starts.
#pragma once

#include "predict/demand/demand.hpp"

namespace ts {

class BusyRunFinder {
public:
    void add(const UsageReading& reading, Duration stalled);
    // Sets the demand's `first_busy_run` and `longest_busy_run`.
    void copy_to(Demand& demand) const;

private:
    void close(Time time);

    std::optional<BusyRun> open_;
    Duration busy_{}; // The open run was busy for this much of its time.
    Time last_busy_end_;
    std::optional<BusyRun> first_;
    std::optional<BusyRun> longest_;
};

} // namespace ts
