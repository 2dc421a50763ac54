/* Threads that a task-based kernel has parked, which no count on a queue includes. */
#pragma once

#include "cfs_rq.h"

#define MAX_PARKED_PER_QUEUE 256

static __always_inline void send_park(task_t task, __u32 cpu, __u64 time) {
    group_t group = nearest_limit(READ(task_struct, task, sched_task_group));
    if (!group)
        return;
    struct ts_thread_record record = {
        .header = {.time = time, .group = id_of(group), .cpu = cpu, .kind = TS_PARK},
        .tid = READ(task_struct, task, pid)};
    submit(&record.header, sizeof(record));
}

__noinline __u64 parked_thread_step(__u64 node, __u32 cpu, __u64 time) {
    if (!kernel_parks_threads())
        return 0;
    task_t task = node - OFFSET(task_struct, throttle_node);
    /* The survey holds no lock, and the list may be taken apart under it. */
    if (!is_parked(task))
        return 0;
    send_park(task, cpu, time);
    return next_in_list(node);
}

/* Each thread is parked on its own cgroup's queue, so all that are below `top` are visited. */
__noinline group_t parked_group_step(group_t group, queue_t top, __u64 time) {
    if (!kernel_parks_threads())
        return 0;
    __u32 cpu = cpu_of(top);
    __u64 head = queue_of(group, cpu) + OFFSET(cfs_rq, throttled_limbo_list);
    __u64 node = next_in_list(head);
#pragma nounroll
    for (int i = 0; i < MAX_PARKED_PER_QUEUE && node && node != head; i++)
        node = parked_thread_step(node, cpu, time);
    return next_group(group, group_of(top));
}
DEFINE_WALK(parked_walk, parked_group_step)

static __always_inline void send_all_parked_under(queue_t queue, __u64 time) {
    if (kernel_parks_threads())
        parked_walk(group_of(queue), queue, time);
}
