// The reader keeps this copy of the kernel's cgroup tree. It holds every traced group, and the
// ancestors that make up its path.
#pragma once

#include "base/id_cache.hpp"
#include "base/per_cpu.hpp"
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

// A RunQueue holds what is known about the cfs_rq of one cgroup on one CPU.
struct RunQueue {
    RuntimeBalance runtime;
    bool throttled = false;
    // `throttled` was set by a hook, and not by a state dump or by default.
    bool state_from_hook = false;
    bool running = false;
    std::uint32_t kernel_count = 0; // This is the kernel's own count of runnable threads.
                                    // The kernel's count leaves out these threads: throttled tasks,
                                    // or threads in a throttled child group.
    std::uint32_t uncounted = 0;
    // This queue adds this many threads to the `uncounted` of its ancestors.
    std::uint32_t uncounted_in_ancestors = 0;
    Time updated;
    Time scanned;                  // This is the start of the last scan that found it.
    std::optional<Duration> usage; // This comes from the last scan that read it.
    bool is_occupied = false;      // The queue is in its node's occupied_cpus.
    // Waits are compared with these recent throttles. One that is still open ends at Time::max().
    std::vector<TimeSpan> throttles;

    // These fields hold what has been emitted so far.
    bool last_emitted_throttled = false;
    std::uint32_t last_emitted_waiting = 0;
    bool is_dirty = false; // The queue is in its node's dirty_cpus.
};

// A TracedGroup holds the state of a cgroup that has its own events, because it is limited or
// followed.
struct TracedGroup {
    std::uint64_t address = 0;
    Identity identity;
    Limit limit;
    Duration pool{};
    bool timer_active = false;
    CounterCheck counter_check;
    Duration last_emitted_usage{};
    // The fallback hook for unthrottles reports only this total.
    std::optional<std::uint64_t> throttled_total;
    std::optional<event::Runnable> last_emitted_runnable;

    // These totals cover the time since the last period.
    ThreadTable<PendingTimes> threads;
    std::map<GroupId, Duration> neighbours;
};

struct CgroupNode {
    GroupId id = 0;
    CgroupNode* parent = nullptr;
    std::size_t children = 0;
    std::optional<std::string> name; // The root's name is empty.
    Time named_at;

    // A scan has been done since the probes began to report every change.
    bool counts_are_current = false;
    bool just_scanned = false; // A scan has just been applied.
    bool changed = false;
    bool seen = false; // The cgroup is in the translator's seen_members_.
    bool name_emitted = false;
    bool muted = false;
    Time unmuted_at;
    // An older thread may have run or waited without being seen.
    Time watched_since = Time::max();
    Time last_throttle; // This is when one of its queues was last throttled.

    Duration usage{}; // This is what all queues have used since they were first read.
    // These come from the last scan that read the usage.
    Duration debt{};
    std::optional<ts_grant_counts> grant_counts;
    // Disabling the cpu controller and enabling it again changes this, and starts other counts.
    std::uint32_t grants_serial = 0;

    std::vector<RunQueue> queues;
    event::Runnable runnable;       // This is the sum over all queues.
    std::vector<Cpu> dirty_cpus;    // The queues on these CPUs may have changes to emit.
    std::vector<Cpu> occupied_cpus; // Only the queues on these CPUs may have runnable threads.
    std::optional<TracedGroup> group;

    [[nodiscard]] bool is_root() const { return parent == nullptr && name; }

    RunQueue& queue(Cpu cpu) { return on_cpu(queues, cpu); }
};

class CgroupTree {
public:
    CgroupNode* find(GroupId id) { return cache_.find(nodes_, id); }

    // The components of a path may arrive in any order. Returns whether a known name has changed.
    bool set_name(const ts_name_record& record, Time time);

    // Erases the node, unless it still has children.
    void erase(CgroupNode& node);

    [[nodiscard]] std::unordered_map<GroupId, CgroupNode>& nodes() { return nodes_; }
    // The version changes whenever a cgroup gets a name, or is erased.
    [[nodiscard]] std::uint64_t version() const { return version_; }

private:
    CgroupNode& find_or_add(GroupId id, Time time);

    std::unordered_map<GroupId, CgroupNode> nodes_;
    IdCache<CgroupNode> cache_;
    std::uint64_t version_ = 0;
};

// Returns nothing if the record of a path component was lost.
std::optional<Identity> identity_of(const CgroupNode& node);

} // namespace ts
