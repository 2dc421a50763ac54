// A Demand is all that a prediction knows about one group.
#pragma once

#include "predict/demand/activity.hpp"
#include "simulator/setup.hpp"

#include <map>

namespace ts {

// The most exact source of CPU bursts comes first. With no limit and no switches, usage is seen
// only every 100 ms.
enum class DemandSource : std::uint8_t { switches, grants, usage_samples };

// A BusyRun is a time in which the group wanted to run almost without a break.
struct BusyRun {
    Interval time;
    Duration cpu{};
    bool has_ended = false;
};

struct Demand {
    GroupId id = 0;
    Identity identity;
    Interval time;
    bool is_removed = false;
    Limit first_limit;
    std::vector<simulator::LimitChange> changes;
    std::optional<Time> refill_phase; // This is the time of any one refill.
    DemandSource source = DemandSource::switches;
    std::vector<Cpu> cpus;

    // These cover the whole time.
    Duration work{};
    std::optional<BusyRun> first_busy_run;
    std::optional<BusyRun> longest_busy_run;
    Time oldest_thread_start = Time::max();
    Time first_request = Time::max();
    std::uint64_t paired_requests = 0;
    std::uint64_t unpaired_requests = 0;
    bool is_timed_by_server = false;

    // The activity covers only these intervals. They cover the whole time, unless it is long.
    std::vector<SampledInterval> sample;
    Activity activity;

    [[nodiscard]] const Limit& limit() const {
        return changes.empty() ? first_limit : changes.back().limit;
    }
};

// A TraceDemand holds one group, and the groups that share a limit with it.
struct TraceDemand {
    Host host;
    Duration unix_offset{};
    Time tick_phase;
    std::size_t budget = 0; // The groups were sampled to about this many steps, or fewer.
    std::map<GroupId, Demand> groups;
};

} // namespace ts
