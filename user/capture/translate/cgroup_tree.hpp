// The reader's picture of the kernel's cgroups: every group, and the ancestors that name it.
#pragma once

#include "capture/translate/counter_check.hpp"
#include "capture/translate/runtime_balance.hpp"
#include "domain/thread_table.hpp"

#include <map>
#include <unordered_map>

namespace ts {

struct TimeSpan {
    Time start;
    Time end;
};

struct PendingTimes : UsageTimes {
    [[nodiscard]] Duration weight() const {
        return cpu + stalled + other_limit_wait + run_queue_wait;
    }
};

struct RunQueue {
    RuntimeBalance runtime;
    bool throttled = false;
    bool state_from_hook = false; // `throttled` comes from a hook, not from a survey or a default
    bool running = false;
    std::uint32_t kernel_count = 0; // runnable threads in the kernel's own count
    std::uint32_t uncounted =
        0; // those that it leaves out: parked, or under a throttled descendant
    std::uint32_t uncounted_in_ancestors = 0; // what this queue adds to its ancestors' `hidden`
    Time updated;
    std::vector<TimeSpan> throttles; // the latest, to hold waits against; an open one has no end

    // What the events have said so far.
    bool last_emitted_throttled = false;
    std::uint32_t last_emitted_waiting = 0;
    bool is_dirty = false; // it is in its node's list
};

struct TracedGroup {
    std::uint64_t address = 0;
    Identity identity;
    Limit limit;
    Duration pool{};
    bool timer_active = false;
    CounterCheck counter_check;
    Duration last_emitted_usage{};
    std::optional<std::uint64_t> throttled_total; // for the unthrottle hook's stand-in
    std::optional<event::Runnable> last_emitted_runnable;

    // Since the last period.
    ThreadTable<PendingTimes> threads;
    std::map<GroupId, Duration> neighbours;
};

struct CgroupNode {
    GroupId id = 0;
    CgroupNode* parent = nullptr;
    std::size_t children = 0;
    std::optional<std::string> name; // empty for the root
    Time named_at;

    bool counts_are_current = false; // a census has been taken since changes began to be reported
    bool just_scanned = false;       // one has just been taken
    bool changed = false;
    bool seen = false; // is among the members that there has been word of
    bool name_emitted = false;
    bool muted = false;
    Time unmuted_at;
    Time watched_since = Time::max(); // a thread that is older may have done things unseen

    // From the last census that read them.
    Duration usage{};
    Duration debt{};
    std::uint32_t cpus_read = 0;

    std::vector<RunQueue> queues;
    event::Runnable runnable;    // their sum
    std::vector<Cpu> dirty_cpus; // those about which there may be something to say
    std::optional<TracedGroup> group;

    RunQueue& queue(Cpu cpu) {
        if (cpu >= queues.size())
            queues.resize(cpu + 1);
        return queues[cpu];
    }
};

class CgroupTree {
public:
    CgroupNode* find(GroupId id);

    // A path's components may come in any order. Returns whether this changed a known name.
    bool set_name(const ts_name_record& record, Time time);

    // Keeps the node if others still hang from it.
    void erase(CgroupNode& node);

    [[nodiscard]] std::unordered_map<GroupId, CgroupNode>& nodes() { return nodes_; }

private:
    CgroupNode& find_or_add(GroupId id, Time time);

    std::unordered_map<GroupId, CgroupNode> nodes_;
};

// Nothing if a component's record was lost.
std::optional<Identity> identity_of(const CgroupNode& node);

} // namespace ts
