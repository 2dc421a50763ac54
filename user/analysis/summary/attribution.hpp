// Attribution says who used a group's quota and who waited, by thread and by member cgroup. It also
// lists the noisy neighbours.
#pragma once

#include "analysis/detect/results.hpp"
#include "domain/thread_table.hpp"

#include <map>

namespace ts {

struct ThreadTimes : UsageTimes {
    Duration cpu_in_stalled_periods{};

    ThreadTimes& operator+=(const ThreadTimes& more) {
        UsageTimes::operator+=(more);
        cpu_in_stalled_periods += more.cpu_in_stalled_periods;
        return *this;
    }
    [[nodiscard]] Duration weight() const {
        return cpu + stalled + other_limit_wait + run_queue_wait;
    }
};

// CgroupTimes holds times by cgroup, in bounded memory. The cgroups with the least time are
// combined into one entry with the id 0.
class CgroupTimes {
public:
    struct Entry {
        std::shared_ptr<const Identity> identity; // This is null if it is not known.
        ThreadTimes times;
    };

    void add(GroupId id, const std::shared_ptr<const Identity>& identity, const ThreadTimes& times);
    void merge(const CgroupTimes& other);
    [[nodiscard]] const std::map<GroupId, Entry>& entries() const { return entries_; }

private:
    std::map<GroupId, Entry> entries_;
};

struct Attribution {
    ThreadTimes total;
    ThreadTable<ThreadTimes> threads;
    CgroupTimes members;
    CgroupTimes neighbours; // Only `run_queue_wait` is set, and it is an estimate.

    void add(const GroupInfo& group, const ThreadUsage& use);
    void merge(const Attribution& other);
};

// A ThreadGroup holds the sums for several threads.
struct ThreadGroup {
    Thread thread; // The ids that the threads do not share are 0.
    // The count is unknown if the thread table combined some of them.
    std::optional<std::size_t> threads = 0;
    ThreadTimes times;
};

enum class RollUp : std::uint8_t { thread, process, name };

// Returns the thread groups whose `measure` is above zero, with the largest first.
std::vector<ThreadGroup> roll_up(const Attribution& attribution, RollUp by,
                                 Duration ThreadTimes::*measure);
std::vector<std::pair<GroupId, CgroupTimes::Entry>> ranked(const CgroupTimes& cgroups);

} // namespace ts
