// Who spent a group's quota and who waited: by thread, by member, and behind which rivals.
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

// In bounded memory: the lightest are folded into one with the id 0.
class CgroupTimes {
public:
    struct Entry {
        std::shared_ptr<const Identity> identity; // null if it is not known
        ThreadTimes times;
    };

    void add(GroupId id, const std::shared_ptr<const Identity>& identity, const ThreadTimes& share);
    void merge(const CgroupTimes& other);
    [[nodiscard]] const std::map<GroupId, Entry>& entries() const { return entries_; }

private:
    std::map<GroupId, Entry> entries_;
};

struct Attribution {
    ThreadTimes total;
    ThreadTable<ThreadTimes> threads;
    CgroupTimes members;
    CgroupTimes neighbours; // with only `queued`, which is an estimate

    void add(const GroupInfo& group, const ThreadUsage& use);
    void merge(const Attribution& other);
};

// Some threads together.
struct ThreadGroup {
    Thread thread;                          // with 0 for the ids that they do not share
    std::optional<std::size_t> threads = 0; // unknown if some were folded
    ThreadTimes times;
};

enum class RollUp : std::uint8_t { thread, process, name };

// Those with any of `measure`, the most first.
std::vector<ThreadGroup> roll_up(const Attribution& attribution, RollUp by,
                                 Duration ThreadTimes::*measure);
std::vector<std::pair<GroupId, CgroupTimes::Entry>> ranked(const CgroupTimes& cgroups);

} // namespace ts
