// Each thread's totals, turned into what it used and waited for in each group above it.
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
    // Tells what the group's threads have done since the last time.
    void flush(CgroupNode& node, Time time);

    // Throttles may have been lost, so a wait that began before now cannot be put down to a cause.
    void distrust_earlier_waits(Time time) { waits_known_since_ = time; }
    void forget_threads_of_muted();
    // Those that a survey of all threads, which began then, has not found.
    void forget_threads_unseen_since(Time began);

    [[nodiscard]] std::size_t size() const { return accounts_.size(); }

private:
    struct Account {
        Time started;
        Time seen;
        GroupId member = 0; // 0 once it has gone
        Duration ran{};
        Duration waited{};
        bool sched_delayed = false; // it was moved as a delayed sleeper, and has not run since
    };

    Account& account_for(const ts_usage_record& record, Time time);
    void charge(CgroupNode& member, const ts_usage_record& record, Duration ran, Duration waited,
                TimeSpan wait);
    void emit_name(CgroupNode& node, Time time);

    CgroupTree& tree_;
    ThreadCache& threads_;
    EventSink& sink_;
    std::unordered_map<std::uint32_t, Account> accounts_; // by thread id
    std::deque<std::pair<Time, std::uint32_t>> departed_;
    std::vector<TimeSpan> overlaps_;
    Time waits_known_since_;
};

} // namespace ts
