/*
 * These functions report the tasks that a task-based kernel has throttled. Such a task is on a
 * throttled_limbo_list, and no count of a queue includes it.
 */
#pragma once

#include "cfs_rq.h"

#define LIMBO_STEPS_PER_LEVEL 12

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

/*
 * Each task is on the list of its own cgroup's queue, so a walk visits every group below `top`. Its
 * cursor is either a task's list node, or a group with this bit set.
 */
#define AT_GROUP 1

/* A state dump holds no lock, so the task or group at its cursor can leave during the walk. */
static __always_inline bool is_limbo_cursor_valid(__u64 cursor, __u32 cpu) {
    if (!kernel_throttles_tasks())
        return false;
    if (cursor & AT_GROUP)
        return is_in_list(cursor - AT_GROUP + OFFSET(task_group, siblings));
    task_addr task = cursor - OFFSET(task_struct, throttle_node);
    return task_is_throttled(task) && task_cpu(task) == cpu;
}

/* Returns the next cursor, or 0 at the end. */
__noinline __u64 limbo_step(__u64 cursor, cfs_rq_addr top, __u64 time) {
    if (!kernel_throttles_tasks())
        return 0;
    __u32 cpu = cpu_of(top);
    tg_addr tg = cursor - AT_GROUP;
    if (!(cursor & AT_GROUP)) {
        task_addr task = cursor - OFFSET(task_struct, throttle_node);
        send_task_throttle(task, cpu, time);
        tg = READ(task_struct, task, sched_task_group);
    }
    __u64 head = cfs_rq_of(tg, cpu) + OFFSET(cfs_rq, throttled_limbo_list);
    __u64 next = next_in_list(cursor & AT_GROUP ? head : cursor);
    if (next && next != head)
        return next;
    tg = next_tg(tg, tg_of(top));
    return tg ? tg | AT_GROUP : 0;
}

__noinline __u64 limbo_steps(__u64 cursor, cfs_rq_addr top, __u64 time) {
    REPEAT (step, LIMBO_STEPS_PER_LEVEL) {
        if (!(cursor = limbo_step(cursor, top, time)))
            break;
    }
    return cursor;
}

/* If a hook cannot finish the walk in time, it tells the reader, which declares a loss. */
static __always_inline void send_throttled_tasks_under(cfs_rq_addr cfs_rq, __u64 time) {
    if (!kernel_throttles_tasks())
        return;
    tg_addr tg = tg_of(cfs_rq);
    __u64 cursor = tg | AT_GROUP;
    REPEAT (level, LIMBO_STEPS_PER_LEVEL) {
        if (!(cursor = limbo_steps(cursor, cfs_rq, time)))
            return;
    }
    struct ts_header record = {
        .time = time, .cgroup_id = cgroup_id_of(tg), .kind = TS_TOO_MANY_TASKS};
    submit_quietly(&record, sizeof(record));
}
