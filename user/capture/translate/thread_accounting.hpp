// ThreadAccounting turns the kernel's totals for each thread into the time that the thread ran and
// waited in each group above it.
#pragma once

#include "capture/translate/cgroup_tree.hpp"
#include "capture/translate/thread_cache.hpp"

#include <deque>

namespace ts {

class ThreadAccounting {
public:
    ThreadAccounting(CgroupTree& tree, ThreadCache& threads, EventSink& sink)
        : tree_(tree), threads_(threads), sink_(sink) {}

    void apply(const ts_usage_record& record, Time time);
    // Emits the usage of the group's threads since the last flush.
    void flush(CgroupNode& node, Time time);

    // Call this if throttles may have been lost. The cause of a wait that began before `time` is
    // then unknown.
    void distrust_earlier_waits(Time time) { waits_known_since_ = time; }
    void forget_threads_of_muted();
    // Forgets the threads that a dump of all threads did not find. The dump began at `began`.
    void forget_threads_unseen_since(Time began);

    [[nodiscard]] std::size_t size() const { return accounts_.size(); }

private:
    struct Account {
        Time started;
        Time seen;
        GroupId member = 0; // This is 0 after the thread has exited or left.
        Duration ran{};
        Duration waited{};
        // The thread was migrated during a delayed dequeue, and has not run since.
        bool sched_delayed = false;
    };

    Account& account_for(const ts_usage_record& record, Time time);
    void charge(CgroupNode& member, const ts_usage_record& record, Duration ran, Duration waited,
                TimeSpan wait);
    void emit_name(CgroupNode& node, Time time);

    CgroupTree& tree_;
    ThreadCache& threads_;
    EventSink& sink_;
    std::unordered_map<std::uint32_t, Account> accounts_; // The key is the thread id.
    std::deque<std::pair<Time, std::uint32_t>> departed_;
    std::vector<TimeSpan> overlaps_;
    Time waits_known_since_;
};

} // namespace ts
