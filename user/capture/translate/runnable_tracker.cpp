#include "capture/translate/runnable_tracker.hpp"

#include <utility>

namespace ts {
namespace {

bool is_held(Node* node, Cpu cpu) {
    for (; node != nullptr; node = node->parent) {
        if (node->queue(cpu).throttled)
            return true;
    }
    return false;
}

void mark_untold(Node& node, Cpu cpu) {
    if (!std::exchange(node.queues[cpu].is_untold, true))
        node.untold.insert(std::ranges::lower_bound(node.untold, cpu), cpu);
}

} // namespace

void Occupancy::mark_changed(Node& node) {
    if (node.group && !std::exchange(node.changed, true))
        changed_.push_back(&node);
}

void Occupancy::hide(Node* from, Cpu cpu, std::uint32_t before, std::uint32_t after) {
    for (Node* node = from; node != nullptr && before != after; node = node->parent) {
        node->queue(cpu).hidden += after - before;
        node->runnable.threads += after - before;
        mark_untold(*node, cpu);
        mark_changed(*node);
    }
}

// A classic kernel takes a throttled queue's threads out of every ancestor's count.
void Occupancy::update(Node& node, Cpu cpu) {
    Queue& queue = node.queue(cpu);
    const std::uint32_t hiding = queue.throttled && !parks_threads_ ? queue.counted : 0;
    hide(node.parent, cpu, std::exchange(queue.hiding, hiding), hiding);
    if (queue.throttled || queue.told_waiting != 0)
        mark_untold(node, cpu);
    mark_changed(node);
}

template <typename Test> void Occupancy::unpark_if(Cpu cpu, Test test) {
    if (cpu >= parked_.size())
        return;
    std::erase_if(parked_[cpu], [&](const Parked& thread) {
        if (!test(thread))
            return false;
        hide(thread.node, cpu, 1, 0);
        return true;
    });
}

void Occupancy::set_count(Node& node, Cpu cpu, std::uint32_t runnable, bool running, Time time) {
    Queue& queue = node.queue(cpu);
    node.runnable.threads += runnable - std::exchange(queue.counted, runnable);
    node.runnable.running += running ? 1 : 0;
    node.runnable.running -= std::exchange(queue.running, running) ? 1 : 0;
    queue.updated = time;
    update(node, cpu);
}

void Occupancy::apply_census(Node& node, const ts_census_record& census) {
    const Time began(to_duration(census.began));
    node.queues.resize(std::max<std::size_t>(node.queues.size(), census.cpus));
    for (Cpu cpu = 0; cpu < census.cpus; ++cpu) {
        const Queue& queue = node.queues[cpu];
        const std::uint32_t counted = census.queues[cpu] & TS_CENSUS_COUNT;
        const bool running = (census.queues[cpu] & TS_CENSUS_RUNNING) != 0;
        if (counted == queue.counted && running == queue.running)
            continue;
        // A thread that is being parked is in no count for a moment. Its switch tells of it.
        const bool parking = parks_threads_ && queue.throttled && counted < queue.counted;
        // A queue's own record, made under its lock, beats a reading from afar.
        if (queue.updated < began && !parking)
            set_count(node, cpu, counted, running, {});
    }
    mark_changed(node);
    node.counts_live = has_flag(census.header, TS_FOLLOWED);
    node.sampled = true;
}

void Occupancy::repeat_sample(Node& node) {
    node.group->told_runnable.reset();
    node.sampled = true;
    mark_changed(node);
}

void Occupancy::throttle(Node& node, Cpu cpu, Time time) {
    constexpr std::size_t max_throttles = 32;
    Queue& queue = node.queue(cpu);
    if (!std::exchange(queue.throttled, true)) {
        // The oldest is moved up against the next, which keeps the time that they add up to.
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

void Occupancy::release(Node& node, Cpu cpu, Time time) {
    Queue& queue = node.queue(cpu);
    if (queue.throttled)
        queue.throttles.back().end = time;
    queue.throttled = queue.told_throttled = false;
    update(node, cpu);
    unpark_if(cpu, [&](const Parked& thread) { return !is_held(thread.node, cpu); });
}

void Occupancy::park(Node* node, Cpu cpu, std::uint32_t tid) {
    if (!is_held(node, cpu))
        return;
    unpark_if(cpu, [&](const Parked& thread) { return thread.tid == tid; });
    if (cpu >= parked_.size())
        parked_.resize(cpu + 1);
    parked_[cpu].push_back({tid, node});
    hide(node, cpu, 0, 1);
}

void Occupancy::arrive(Node* node, const ts_thread_record& move, Time time) {
    const Cpu cpu = move.header.cpu;
    const std::uint32_t tid = move.tid;
    const bool runs = has_flag(move.header, TS_RUNNING) && !is_held(node, cpu);
    if (has_flag(move.header, TS_WAS_PARKED)) {
        for (Cpu from = 0; from < parked_.size(); ++from)
            unpark_if(from, [&](const Parked& thread) { return thread.tid == tid; });
        if (is_held(node, cpu))
            return park(node, cpu, tid);
    }
    for (; node != nullptr; node = node->parent) {
        const Queue& queue = node->queue(cpu);
        if (node->counts_live)
            set_count(*node, cpu, queue.counted + 1, queue.running || runs, time);
        if (queue.throttled && !parks_threads_)
            break;
    }
}

void Occupancy::clear(Node& node, Time time) {
    for (Cpu cpu = 0; cpu < node.queues.size(); ++cpu) {
        unpark_if(cpu, [&](const Parked& thread) { return thread.node == &node; });
        Queue& queue = node.queues[cpu];
        queue.witnessed = false;
        queue.told_waiting = 0;
        if (queue.throttled)
            release(node, cpu, time);
    }
    node.counts_live = node.sampled = false;
    if (std::exchange(node.changed, false))
        std::erase(changed_, &node);
}

void Occupancy::tell_changes(Time time) {
    for (Node* node : changed_) {
        node->changed = false;
        tell(*node, time);
    }
    changed_.clear();
}

void Occupancy::tell(Node& node, Time time) {
    const auto waiting_on = [&](const Queue& queue) {
        return queue.told_throttled ? queue.hidden + (parks_threads_ ? 0 : queue.counted) : 0;
    };
    const event::Runnable runnable = node.runnable;
    const bool differs = node.group->told_runnable != runnable;
    if ((std::exchange(node.sampled, false) || node.counts_live) && differs) {
        node.group->told_runnable = runnable;
        sink_.accept({time, node.id, runnable});
    }

    // A CPU that throttles just after the first one can get its record out before that one's
    // census. It is told with the census, some microseconds late, rather than with stale counts.
    for (const Cpu cpu : node.untold) {
        Queue& queue = node.queues[cpu];
        if (queue.throttled && node.counts_live && !std::exchange(queue.told_throttled, true))
            sink_.accept({time, node.id, event::Throttled{cpu, !queue.witnessed}});
    }
    // Rises go first, so that a waiter that changes CPUs does not cut its stall in two.
    for (const bool rises : {true, false}) {
        for (const Cpu cpu : node.untold) {
            Queue& queue = node.queues[cpu];
            const std::uint32_t waiting = waiting_on(queue);
            if (waiting != queue.told_waiting && (waiting > queue.told_waiting) == rises) {
                queue.told_waiting = waiting;
                sink_.accept({time, node.id, event::Waiting{cpu, waiting}});
            }
        }
    }
    std::erase_if(node.untold, [&](Cpu cpu) {
        Queue& queue = node.queues[cpu];
        queue.is_untold = queue.throttled && !queue.told_throttled;
        return !queue.is_untold;
    });
}

} // namespace ts
