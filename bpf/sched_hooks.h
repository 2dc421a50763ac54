/* Threads that switch, wake or move. Every thread on the node passes the first lines of these. */
#pragma once

#include "grants.h"
#include "thread_usage.h"
#include "throttled_tasks.h"

/* A thread leaves one queue some microseconds before it reaches the next. */
#define SWITCHES_TO_ARRIVE 8
/* A thread that was stalled has got a CPU, or been moved, within this of its release. */
#define RECENTLY_NS 50000000

/* The tests below use typed pointers, whose loads are several times cheaper than a helper's. */

static __always_inline bool is_throttled_somewhere_above(struct task_group *group) {
#pragma nounroll
    for (int depth = 0; depth < TS_MAX_DEPTH; depth++) {
        struct list_head *list = &group->cfs_bandwidth.throttled_cfs_rq;
        if (distance(list->next, list))
            return true;
        group = group->parent;
        if (!group || distance(group, watched) == root_distance)
            break;
    }
    return false;
}

static __always_inline bool may_have_returned(struct cfs_rq *queue, struct sched_entity *above,
                                              __u64 sliced) {
#pragma nounroll
    for (int depth = 0; depth < TS_MAX_DEPTH && may_be_vacant_directly(queue); depth++) {
        if (queue->runtime_remaining >= TS_KEPT_NS || (sliced & bit_for(address_of(queue))))
            return true;
        if (!above)
            break;
        queue = above->cfs_rq;
        above = above->parent;
    }
    return false;
}

__noinline int send_switch(task_t previous, group_t from, group_t to, __u32 cpu) {
    __u64 time = bpf_ktime_get_ns();
    send_occupancies(from, 0, cpu, time);
    send_occupancies(to, from, cpu, time);
    /* This, not the throttle, is the moment at which a task-based kernel stops a thread. */
    if (is_parked(previous))
        send_park(previous, cpu, time);
    return 0;
}

static __noinline int on_switch(struct task_struct *previous, struct task_struct *next, __u32 cpu) {
    /* From 6.3, the verifier searches all kernel types for each such load, on each path to it. */
    struct task_group *from = previous->sched_task_group;
    struct task_group *to = next->sched_task_group;
    struct cfs_rq *left = previous->se.cfs_rq;
    struct sched_entity *above = previous->se.parent;
    struct cfs_rq *entered = next->se.cfs_rq;
    asm volatile("" : "+r"(from), "+r"(to), "+r"(left), "+r"(above), "+r"(entered));

    struct ts_runqueue *state = runqueue(cpu);
    if (state->request.queue)
        settle_request(cpu);
    if (state->lingerers)
        check_lingering(cpu);

    bool watching = is_watched_directly(from);
    bool stalling = false;
    if (watching) {
        if (may_have_returned(left, above, state->sliced))
            check_returns(address_of(previous) + OFFSET(task_struct, se), cpu);
        stalling = is_throttled_somewhere_above(from);
        account_departure(previous);
    }
    bool from_elsewhere = distance(to, from);
    if (from_elsewhere) {
        watching = is_watched_directly(to);
        stalling = stalling || (watching && is_throttled_somewhere_above(to));
    }
    if (stalling)
        send_switch(address_of(previous), address_of(from), address_of(to), cpu);
    if (watching)
        account_arrival(next, entered, previous, from_elsewhere, state->released);
    if (state->incoming)
        state->incoming--;
    state->watching =
        watching || state->lingerers || (!kernel_parks_threads() && entered->rq->nr_running > 1);
    return 0;
}

/* The first test is kept apart from the rest, so that it has no registers to save. */
SEC("tp_btf/sched_switch")
int sched_switch(struct task_struct **arguments) {
    struct task_struct *next = arguments[2];
    __u32 cpu = task_cpu_directly(next);
    if (is_watched_directly(next->sched_task_group) || runqueue(cpu)->attention)
        on_switch(arguments[1], next, cpu);
    return 0;
}

/*
 * A classic kernel pays for the wake-up hook as well, so it saves the look-up. Each way in which a
 * watched thread can come to be queued calls for attention instead, which then lasts until nothing
 * else is queued on the CPU.
 */
SEC("tp_btf/sched_switch")
int classic_switch(struct task_struct **arguments) {
    struct task_struct *next = arguments[2];
    __u32 cpu = task_cpu_directly(next);
    if (runqueue(cpu)->attention)
        on_switch(arguments[1], next, cpu);
    return 0;
}

static __noinline int on_wakeup(struct task_struct *task, struct task_group *group) {
    __u32 cpu = task_cpu_directly(task);
    call_attention(cpu);
    if (!is_throttled_somewhere_above(group))
        return 0;
    return send_occupancies(address_of(group), 0, cpu, bpf_ktime_get_ns());
}

/*
 * A classic kernel queues a thread on a throttled queue with no other sign, and a stall begins.
 * The others must run a thread to park it, so they do without this hook and its cost.
 */
SEC("tp_btf/sched_wakeup")
int classic_wakeup(struct task_struct **arguments) {
    struct task_struct *task = arguments[0];
    struct task_group *group = task->sched_task_group;
    if (is_watched_directly(group))
        on_wakeup(task, group);
    return 0;
}

/*
 * A cgroup made under a limit, or under one that is followed, gets its first thread by a fork or a
 * move, and is watched from then.
 */
__noinline int watch_if_under_limit(group_t group) {
    group_t above = group;
#pragma nounroll
    for (int depth = 0; depth < TS_MAX_DEPTH && above && above != root_group; depth++) {
        if (watched[slot_of(above)] || is_limited(above)) {
            if (!watched[slot_of(group)])
                watch(group);
            return true;
        }
        above = parent_of(above);
    }
    return false;
}

SEC("tp_btf/sched_wakeup_new")
int sched_wakeup_new(struct task_struct **arguments) {
    struct task_struct *task = arguments[0];
    struct task_group *group = task->sched_task_group;
    return watch_if_under_limit(address_of(group)) ? on_wakeup(task, group) : 0;
}

__noinline int any_throttled_above(group_t group) {
#pragma nounroll
    for (int depth = 0; depth < TS_MAX_DEPTH && group && group != root_group; depth++) {
        if (is_throttled_somewhere(group))
            return true;
        group = parent_of(group);
    }
    return false;
}

/*
 * The thread is off its old queue and not yet on the new one, and no hook fires when it gets
 * there. So the old queue is read, and the reader adds one to the new.
 */
__noinline int on_move(task_t task, __u32 to_cpu) {
    if (!is_queued(task) || READ(task_struct, task, prio) < MAX_RT_PRIO)
        return 0;
    queue_t queue = READ(task_struct, task, se.cfs_rq);
    __u32 from_cpu = enter_runqueue(queue);
    settle_request(from_cpu);
    check_returns(task + OFFSET(task_struct, se), from_cpu);
    runqueue(to_cpu)->incoming = SWITCHES_TO_ARRIVE;

    __u64 time = bpf_ktime_get_ns();
    send_occupancies(group_of(queue), 0, from_cpu, time);
    group_t to = READ(task_struct, task, sched_task_group);
    bool parked = is_parked(task);
    if (!parked && (is_delayed(task) || !any_throttled_above(to)))
        return 0;
    group_t limit = nearest_limit(to);
    bool running = READ(rq, READ(cfs_rq, queue, rq), curr) == task;
    struct ts_thread_record record = {
        .header = {.time = time,
                   .group = limit ? id_of(limit) : 0,
                   .cpu = to_cpu,
                   .kind = TS_MOVE,
                   .flags = (parked ? TS_WAS_PARKED : 0) | (running ? TS_RUNNING : 0)},
        .tid = READ(task_struct, task, pid)};
    submit(&record.header, sizeof(record));
    return 0;
}

/* The wait so far is told now, while the reader can still hold it against this CPU's throttles. */
__noinline int on_migration(task_t task, __u32 to_cpu) {
    if (!is_queued(task))
        return 0;
    queue_t queue = READ(task_struct, task, se.cfs_rq);
    if (is_delayed(task))
        send_usage(task, TS_ASLEEP, 0, 0, IN_HOOK);
    else if (READ(cfs_rq, queue, throttle_count) ||
             clock_of(task) - runqueue(cpu_of(queue))->released < RECENTLY_NS)
        send_usage(task, TS_MIGRATED, 0, 0, IN_HOOK);
    return on_move(task, to_cpu);
}

SEC("tp_btf/sched_migrate_task")
int sched_migrate_task(__u64 *arguments) {
    struct task_struct *task = (struct task_struct *)arguments[0];
    if (!is_watched_directly(task->sched_task_group))
        return 0;
    return on_migration(address_of(task), arguments[1]);
}

/* On entry `sched_task_group` is the new group, and `se.cfs_rq` still the old one's queue. */
static __always_inline int on_group_change(task_t task) {
    queue_t queue = READ(task_struct, task, se.cfs_rq);
    group_t from = group_of(queue);
    bool was_watched = watched[slot_of(from)] && from != root_group;
    if (watch_if_under_limit(READ(task_struct, task, sched_task_group)) || was_watched) {
        __u64 id = was_watched ? id_of(from) : 0;
        if (id)
            introduce(from, id, IN_HOOK);
        send_usage(task, TS_REGROUPED | TS_MIGRATED, 0, id, IN_HOOK);
        on_move(task, cpu_of(queue));
    }
    return 0;
}
ON_ENTRY(task_change_group_fair, on_group_change)
