// RunnableTracker tracks how many threads are running, and how many are waiting because of a limit.
// The kernel's counts leave out different threads under each kernel model. The tracker adds them
// back, and emits the changes as Runnable, Throttled and Waiting events.
#pragma once

#include "capture/translate/cgroup_tree.hpp"
#include "capture/translate/record.hpp"

namespace ts {

class RunnableTracker {
public:
    RunnableTracker(KernelModel model, EventSink& sink)
        : throttles_tasks_(model != KernelModel::classic), sink_(sink) {}

    void set_count(CgroupNode& node, Cpu cpu, std::uint32_t runnable, bool running, Time time);
    void apply_scan(CgroupNode& node, RecordBytes record);
    // Emits the last scan again, so that the period that begins with it has a sample too.
    void repeat_last_scan(CgroupNode& node);
    void throttle(CgroupNode& node, Cpu cpu, Time time);
    void unthrottle(CgroupNode& node, Cpu cpu, Time time);

    // In these two functions, `node` is the thread's nearest limited group, or null if it has none.
    void throttle_task(CgroupNode* node, Cpu cpu, std::uint32_t tid);
    void move_task(CgroupNode* node, const ts_thread_record& move, Time time);

    // Clears the node's throttles and throttled tasks, and emits nothing.
    void clear(CgroupNode& node, Time time);

    // Call this after all records with the same time have been applied.
    void emit_changes(Time time) {
        if (!changed_.empty())
            emit_changed_nodes(time);
    }

private:
    struct ThrottledTask {
        std::uint32_t tid;
        CgroupNode* node;
    };

    void mark_changed(CgroupNode& node);
    void adjust_uncounted(CgroupNode* from, Cpu cpu, std::uint32_t before, std::uint32_t after);
    void update(CgroupNode& node, Cpu cpu);
    template <typename Predicate> void unthrottle_tasks_if(Cpu cpu, Predicate predicate);
    void emit_changed_nodes(Time time);
    void emit(CgroupNode& node, Time time);

    bool throttles_tasks_;
    EventSink& sink_;
    std::vector<std::vector<ThrottledTask>> throttled_tasks_; // The index is the CPU.
    std::vector<CgroupNode*> changed_;
};

} // namespace ts
