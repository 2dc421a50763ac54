/*
 * These functions report the tasks that a task-based kernel has throttled. Such a task is on a
 * throttled_limbo_list, and no count of a queue includes it.
 */
#pragma once

#include "cfs_rq.h"

#define MAX_THROTTLED_TASKS_PER_CFS_RQ 256

static __always_inline void send_task_throttle(task_addr task, __u32 cpu, __u64 time) {
    tg_addr tg = nearest_limited_tg(READ(task_struct, task, sched_task_group));
    if (!tg)
        return;
    struct ts_thread_record record = {.header = {.time = time,
                                                 .cgroup_id = cgroup_id_of(tg),
                                                 .cpu = cpu,
                                                 .kind = TS_TASK_THROTTLE},
                                      .tid = READ(task_struct, task, pid)};
    submit(&record.header, sizeof(record));
}

__noinline __u64 limbo_task_step(__u64 node, __u32 cpu, __u64 time) {
    if (!kernel_throttles_tasks())
        return 0;
    task_addr task = node - OFFSET(task_struct, throttle_node);
    /* A state dump holds no lock, so the kernel may empty the list during the walk. */
    if (!task_is_throttled(task))
        return 0;
    send_task_throttle(task, cpu, time);
    return next_in_list(node);
}

/* Each task is on the list of its own cgroup's queue, so every group below `top` is visited. */
__noinline tg_addr limbo_group_step(tg_addr tg, cfs_rq_addr top, __u64 time) {
    if (!kernel_throttles_tasks())
        return 0;
    __u32 cpu = cpu_of(top);
    __u64 head = cfs_rq_of(tg, cpu) + OFFSET(cfs_rq, throttled_limbo_list);
    __u64 node = next_in_list(head);
#pragma nounroll
    for (int i = 0; i < MAX_THROTTLED_TASKS_PER_CFS_RQ && node && node != head; i++)
        node = limbo_task_step(node, cpu, time);
    return next_tg(tg, tg_of(top));
}
DEFINE_WALK(limbo_walk, limbo_group_step)

static __always_inline void send_throttled_tasks_under(cfs_rq_addr cfs_rq, __u64 time) {
    if (kernel_throttles_tasks())
        limbo_walk(tg_of(cfs_rq), cfs_rq, time);
}
