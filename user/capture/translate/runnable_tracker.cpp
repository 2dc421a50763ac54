#include "capture/translate/runnable_tracker.hpp"

#include <utility>

namespace ts {
namespace {

bool is_throttled_at_or_above(CgroupNode* node, Cpu cpu) {
    for (; node != nullptr; node = node->parent) {
        if (node->queue(cpu).throttled)
            return true;
    }
    return false;
}

void mark_dirty(CgroupNode& node, Cpu cpu) {
    if (!std::exchange(node.queues[cpu].is_dirty, true))
        node.dirty_cpus.insert(std::ranges::lower_bound(node.dirty_cpus, cpu), cpu);
}

} // namespace

void RunnableTracker::mark_changed(CgroupNode& node) {
    if (node.group && !std::exchange(node.changed, true))
        changed_.push_back(&node);
}

void RunnableTracker::adjust_uncounted(CgroupNode* from, Cpu cpu, std::uint32_t before,
                                       std::uint32_t after) {
    for (CgroupNode* node = from; node != nullptr && !node->is_root(); node = node->parent) {
        node->queue(cpu).uncounted += after - before;
        node->runnable.threads += after - before;
        mark_dirty(*node, cpu);
        mark_changed(*node);
    }
}

// A classic kernel subtracts the threads of a throttled queue from the count of every ancestor.
void RunnableTracker::update(CgroupNode& node, Cpu cpu) {
    RunQueue& queue = node.queue(cpu);
    const std::uint32_t uncounted_in_ancestors =
        queue.throttled && !throttles_tasks_ ? queue.kernel_count : 0;
    const std::uint32_t before =
        std::exchange(queue.uncounted_in_ancestors, uncounted_in_ancestors);
    if (before != uncounted_in_ancestors)
        adjust_uncounted(node.parent, cpu, before, uncounted_in_ancestors);
    if (queue.throttled || queue.last_emitted_waiting != 0)
        mark_dirty(node, cpu);
    mark_changed(node);
}

template <typename Predicate>
void RunnableTracker::unthrottle_tasks_if(Cpu cpu, Predicate predicate) {
    if (cpu >= throttled_tasks_.size())
        return;
    std::erase_if(throttled_tasks_[cpu], [&](const ThrottledTask& thread) {
        if (!predicate(thread))
            return false;
        adjust_uncounted(thread.node, cpu, 1, 0);
        return true;
    });
}

void RunnableTracker::set_count(CgroupNode& node, Cpu cpu, std::uint32_t runnable, bool running,
                                Time time) {
    RunQueue& queue = node.queue(cpu);
    node.runnable.threads += runnable - std::exchange(queue.kernel_count, runnable);
    node.runnable.running += running ? 1 : 0;
    node.runnable.running -= std::exchange(queue.running, running) ? 1 : 0;
    queue.updated = time;
    if ((runnable > 0 || running) && !std::exchange(queue.is_occupied, true))
        node.occupied_cpus.push_back(cpu);
    update(node, cpu);
}

void RunnableTracker::apply_scan(CgroupNode& node, RecordBytes record) {
    const auto scan = decode<ts_scan_record>(record);
    const Time began(to_duration(scan.start_time));
    const auto apply = [&](const RunQueue& queue, Cpu cpu, std::uint32_t runnable, bool running) {
        if (runnable == queue.kernel_count && running == queue.running)
            return;
        // A task that is being throttled is in no count for a moment. Its switch will report it.
        const bool being_throttled =
            throttles_tasks_ && queue.throttled && runnable < queue.kernel_count;
        // A queue's own record was made under its lock, so it is more reliable than a scan from
        // another CPU.
        if (queue.updated < began && !being_throttled)
            set_count(node, cpu, runnable, running, {});
    };
    for_each_scanned_queue(record, [&](const ts_scanned_queue& found) {
        RunQueue& queue = node.queue(found.cpu);
        queue.scanned = began;
        apply(queue, found.cpu, found.runnable, found.running != 0);
    });
    // The scan lists every queue that has a runnable thread.
    std::erase_if(node.occupied_cpus, [&](Cpu cpu) {
        RunQueue& queue = node.queues[cpu];
        if (queue.scanned != began)
            apply(queue, cpu, 0, false);
        queue.is_occupied = queue.kernel_count > 0 || queue.running;
        return !queue.is_occupied;
    });
    mark_changed(node);
    node.counts_are_current = has_flag(scan.header, TS_ANY_THROTTLED);
    node.just_scanned = true;
}

void RunnableTracker::repeat_last_scan(CgroupNode& node) {
    node.group->last_emitted_runnable.reset();
    node.just_scanned = true;
    mark_changed(node);
}

void RunnableTracker::throttle(CgroupNode& node, Cpu cpu, Time time) {
    constexpr std::size_t max_throttles = 32;
    RunQueue& queue = node.queue(cpu);
    if (!std::exchange(queue.throttled, true)) {
        // The oldest throttle is merged into the next one, which keeps their total length.
        if (queue.throttles.size() == max_throttles) {
            queue.throttles[1].start = std::max(
                queue.throttles[0].start,
                queue.throttles[1].start - (queue.throttles[0].end - queue.throttles[0].start));
            queue.throttles.erase(queue.throttles.begin());
        }
        queue.throttles.push_back({time, Time::max()});
    }
    update(node, cpu);
}

void RunnableTracker::unthrottle(CgroupNode& node, Cpu cpu, Time time) {
    RunQueue& queue = node.queue(cpu);
    if (queue.throttled)
        queue.throttles.back().end = time;
    queue.throttled = queue.last_emitted_throttled = false;
    update(node, cpu);
    unthrottle_tasks_if(cpu, [&](const ThrottledTask& thread) {
        return !is_throttled_at_or_above(thread.node, cpu);
    });
}

void RunnableTracker::throttle_task(CgroupNode* node, Cpu cpu, std::uint32_t tid) {
    if (!is_throttled_at_or_above(node, cpu))
        return;
    unthrottle_tasks_if(cpu, [&](const ThrottledTask& thread) { return thread.tid == tid; });
    on_cpu(throttled_tasks_, cpu).push_back({tid, node});
    adjust_uncounted(node, cpu, 0, 1);
}

void RunnableTracker::move_task(CgroupNode* node, const ts_thread_record& move, Time time) {
    const Cpu cpu = move.header.cpu;
    const std::uint32_t tid = move.tid;
    const bool runs = has_flag(move.header, TS_RUNNING) && !is_throttled_at_or_above(node, cpu);
    if (has_flag(move.header, TS_TASK_WAS_THROTTLED)) {
        for (Cpu from = 0; from < throttled_tasks_.size(); ++from)
            unthrottle_tasks_if(from,
                                [&](const ThrottledTask& thread) { return thread.tid == tid; });
        if (is_throttled_at_or_above(node, cpu))
            return throttle_task(node, cpu, tid);
    }
    for (; node != nullptr; node = node->parent) {
        const RunQueue& queue = node->queue(cpu);
        if (node->counts_are_current)
            set_count(*node, cpu, queue.kernel_count + 1, queue.running || runs, time);
        if (queue.throttled && !throttles_tasks_)
            break;
    }
}

void RunnableTracker::clear(CgroupNode& node, Time time) {
    for (Cpu cpu = 0; cpu < node.queues.size(); ++cpu) {
        unthrottle_tasks_if(cpu, [&](const ThrottledTask& thread) { return thread.node == &node; });
        RunQueue& queue = node.queues[cpu];
        queue.state_from_hook = false;
        queue.last_emitted_waiting = 0;
        if (queue.throttled)
            unthrottle(node, cpu, time);
    }
    node.counts_are_current = node.just_scanned = false;
    if (std::exchange(node.changed, false))
        std::erase(changed_, &node);
}

void RunnableTracker::emit_changed_nodes(Time time) {
    for (CgroupNode* node : changed_) {
        node->changed = false;
        emit(*node, time);
    }
    changed_.clear();
}

void RunnableTracker::emit(CgroupNode& node, Time time) {
    const auto waiting_on = [&](const RunQueue& queue) {
        return queue.last_emitted_throttled
                   ? queue.uncounted + (throttles_tasks_ ? 0 : queue.kernel_count)
                   : 0;
    };
    const event::Runnable runnable = node.runnable;
    const bool differs = node.group->last_emitted_runnable != runnable;
    if ((std::exchange(node.just_scanned, false) || node.counts_are_current) && differs) {
        node.group->last_emitted_runnable = runnable;
        sink_.accept({time, node.id, runnable});
    }

    if (node.dirty_cpus.empty())
        return;
    // A CPU that throttles just after the first one can send its record before the first one's
    // scan. Its throttle is emitted with the scan, some microseconds late, so that the counts are
    // not stale.
    for (const Cpu cpu : node.dirty_cpus) {
        RunQueue& queue = node.queues[cpu];
        if (queue.throttled && node.counts_are_current &&
            !std::exchange(queue.last_emitted_throttled, true))
            sink_.accept({time, node.id, event::Throttled{cpu, !queue.state_from_hook}});
    }
    // Increases are emitted first, so that a throttled thread that changes CPUs does not split its
    // stall in two.
    for (const bool increases : {true, false}) {
        for (const Cpu cpu : node.dirty_cpus) {
            RunQueue& queue = node.queues[cpu];
            const std::uint32_t waiting = waiting_on(queue);
            if (waiting != queue.last_emitted_waiting &&
                (waiting > queue.last_emitted_waiting) == increases) {
                queue.last_emitted_waiting = waiting;
                sink_.accept({time, node.id, event::Waiting{cpu, waiting}});
            }
        }
    }
    std::erase_if(node.dirty_cpus, [&](Cpu cpu) {
        RunQueue& queue = node.queues[cpu];
        queue.is_dirty = queue.throttled && !queue.last_emitted_throttled;
        return !queue.is_dirty;
    });
}

} // namespace ts
