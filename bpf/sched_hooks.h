/*
 * These hooks see threads switch, wake up and move. Every thread on the node runs the first lines
 * of each hook, so those lines must be cheap.
 */
#pragma once

#include "grants.h"
#include "run_log.h"
#include "thread_usage.h"
#include "throttled_tasks.h"
#include "watch.h"

/* A stalled thread gets a CPU, or is migrated, within this time after the unthrottle. */
#define RECENT_UNTHROTTLE_NS 50000000

__noinline int any_throttled_above(tg_addr tg) {
#pragma nounroll
    for (int depth = 0; depth < TS_MAX_DEPTH && tg && tg != root_tg; depth++) {
        if (has_throttled_cfs_rq(tg))
            return true;
        tg = parent_of(tg);
    }
    return false;
}

/*
 * The checks below use typed pointers, whose loads are the cheapest. But the verifier checks their
 * loops again for each path that reaches them, so they cover only the levels that a node usually
 * has.
 */
#define TYPED_LEVELS 5

static __always_inline bool any_throttled_above_typed(struct task_group *tg) {
    REPEAT (depth, TYPED_LEVELS) {
        struct list_head *list = &tg->cfs_bandwidth.throttled_cfs_rq;
        if (pointer_diff(list->next, list))
            return true;
        tg = tg->parent;
        if (!tg || pointer_diff(tg, watched) == root_tg_offset)
            return false;
    }
    return any_throttled_above(address_of(tg));
}

/* This is arrive_in_group() for a typed pointer. */
static __always_inline bool arrive_in_group_typed(struct task_group *tg, __u32 cpu) {
    bool any_throttled = false;
    REPEAT (depth, TYPED_LEVELS) {
        struct list_head *list = &tg->cfs_bandwidth.throttled_cfs_rq;
        any_throttled |= pointer_diff(list->next, list) != 0;
        set_mark(first_mark_at(tg->css.id) + cpu, true);
        tg = tg->parent;
        if (!tg || pointer_diff(tg, watched) == root_tg_offset)
            return any_throttled;
    }
    return arrive_in_group(address_of(tg), cpu) || any_throttled;
}

static __always_inline bool may_have_returned(struct cfs_rq *cfs_rq, struct sched_entity *parent_se,
                                              __u64 took_slice_mask) {
    REPEAT (depth, TYPED_LEVELS + 1) {
        if (!may_be_empty_typed(cfs_rq))
            return false;
        if (cfs_rq->runtime_remaining >= TS_MIN_CFS_RQ_RUNTIME ||
            (took_slice_mask & mask_bit_of(address_of(cfs_rq))))
            return true;
        if (!parent_se)
            return false;
        cfs_rq = parent_se->cfs_rq;
        parent_se = parent_se->parent;
    }
    return true;
}

__noinline int send_runnable_at_switch(task_addr prev, tg_addr from, tg_addr to, __u32 cpu) {
    __u64 time = bpf_ktime_get_ns();
    if (from != root_tg)
        send_runnable_upwards(from, 0, cpu, time);
    if (to != root_tg && to != from)
        send_runnable_upwards(to, from, cpu, time);
    /* A task-based kernel stops a thread at this moment, and not when it throttles the queue. */
    if (task_is_throttled(prev))
        send_task_throttle(prev, cpu, time);
    return 0;
}

static __always_inline int end_switch(struct ts_runqueue *state, bool stays_active) {
    count_examined_switch(state);
    state->just_throttled = 0;
    state->active = stays_active;
    return 0;
}

static __noinline int on_switch(struct task_struct *prev, struct task_struct *next, __u32 cpu) {
    /*
     * Since 6.3, the verifier searches all kernel types for each of these loads, on each path that
     * reaches it. So they are all done here, before any branch.
     */
    struct task_group *from = prev->sched_task_group;
    struct task_group *to = next->sched_task_group;
    struct cfs_rq *prev_cfs_rq = prev->se.cfs_rq;
    struct sched_entity *parent_se = prev->se.parent;
    struct cfs_rq *next_cfs_rq = next->se.cfs_rq;
    asm volatile("" : "+r"(from), "+r"(to), "+r"(prev_cfs_rq), "+r"(parent_se), "+r"(next_cfs_rq));

    struct ts_runqueue *state = runqueue(cpu);
    barrier_var(state); /* Without this, clang computes the address again for each use. */
    if (state->pending_slice.cfs_rq)
        finish_pending_slice(cpu);
    if (state->delayed_dequeue_count)
        check_delayed_dequeues(cpu);
    if (!hooks_every_charge && state->just_throttled)
        find_late_charge(address_of(prev), cpu);

    bool tg_changed = pointer_diff(to, from);
    bool any_throttled = false;
    if (is_watched_typed(from)) {
        if (may_have_returned(prev_cfs_rq, parent_se, state->took_slice_mask))
            check_returns(address_of(prev) + OFFSET(task_struct, se), cpu);
        account_switch_out(prev);
        any_throttled = any_throttled_above_typed(from);
        /* This is the most common case, so it has a short way out. */
        if (!any_throttled && !tg_changed) {
            account_switch_in(next, next_cfs_rq, prev, false, state->unthrottle_clock);
            return end_switch(state, true);
        }
    }
    bool active = is_watched_typed(to);
    if (!active) {
        state->running_tg = 0;
    } else if (tg_changed) {
        any_throttled |= arrive_in_group_typed(to, cpu);
        state->running_tg = pointer_diff(to, watched);
    }
    if (any_throttled)
        send_runnable_at_switch(address_of(prev), address_of(from), address_of(to), cpu);
    if (active)
        account_switch_in(next, next_cfs_rq, prev, tg_changed, state->unthrottle_clock);
    return end_switch(state, active || state->delayed_dequeue_count ||
                                 (!kernel_throttles_tasks() && next_cfs_rq->rq->nr_running > 1));
}

/*
 * The first check is kept outside on_switch, so that it has no registers to save. The two programs
 * on sched_switch do not use BPF_PROG, because clang would then load `prev` (args[1]) before the
 * check.
 */
SEC("tp_btf/sched_switch")
int sched_switch(struct task_struct **args) {
    struct task_struct *next = args[2];
    __u32 cpu = task_cpu_typed(next);
    if (is_watched_typed(next->sched_task_group) || runqueue(cpu)->needs_check)
        on_switch(args[1], next, cpu);
    return 0;
}

/*
 * A classic kernel also pays for the wake-up hook, so this program saves the look-up in `watched`.
 * Instead, every hook that sees a watched thread being queued marks the CPU as active. The mark
 * stays until nothing else is queued on that CPU.
 */
SEC("tp_btf/sched_switch")
int classic_switch(struct task_struct **args) {
    struct task_struct *next = args[2];
    __u32 cpu = task_cpu_typed(next);
    if (runqueue(cpu)->needs_check)
        on_switch(args[1], next, cpu);
    return 0;
}

static __noinline int on_wakeup(struct task_struct *task, struct task_group *tg) {
    __u32 cpu = task_cpu_typed(task);
    bool any_throttled;
    /* The group that is running on this CPU has already marked it, and made it active. */
    if (runqueue(cpu)->running_tg == pointer_diff(tg, watched)) {
        any_throttled = any_throttled_above_typed(tg);
    } else {
        mark_cpu_active(cpu);
        any_throttled = arrive_in_group_typed(tg, cpu);
    }
    return any_throttled ? send_runnable_upwards(address_of(tg), 0, cpu, bpf_ktime_get_ns()) : 0;
}

/*
 * When a classic kernel enqueues a thread on a throttled queue, a stall begins and no other hook
 * fires. The other kernels must run a task in order to throttle it, so they do not need this hook
 * or its cost.
 */
SEC("tp_btf/sched_wakeup")
int BPF_PROG(classic_wakeup, struct task_struct *task) {
    struct task_group *tg = task->sched_task_group;
    if (is_watched_typed(tg))
        on_wakeup(task, tg);
    return 0;
}

SEC("tp_btf/sched_wakeup_new")
int BPF_PROG(sched_wakeup_new, struct task_struct *task) {
    struct task_group *tg = task->sched_task_group;
    return watch_if_under_limit(address_of(tg)) ? on_wakeup(task, tg) : 0;
}

/*
 * The thread has left its old queue and is not yet on the new one, and no hook fires when it
 * arrives. So the old queue is read here, and the reader adds one to the count of the new queue.
 */
__noinline int on_move(task_addr task, __u32 to_cpu) {
    if (!task_on_rq(task) || READ(task_struct, task, prio) < MAX_RT_PRIO)
        return 0;
    cfs_rq_addr cfs_rq = READ(task_struct, task, se.cfs_rq);
    __u32 from_cpu = register_cpu_of(cfs_rq);
    finish_pending_slice(from_cpu);
    check_returns(task + OFFSET(task_struct, se), from_cpu);
    request_switch_checks(runqueue(to_cpu));

    __u64 time = bpf_ktime_get_ns();
    send_runnable_upwards(tg_of(cfs_rq), 0, from_cpu, time);
    tg_addr to = READ(task_struct, task, sched_task_group);
    bool was_throttled = task_is_throttled(task);
    bool any_throttled = arrive_in_group(to, to_cpu);
    if (!was_throttled && (task_is_sched_delayed(task) || !any_throttled))
        return 0;
    tg_addr limited_tg = nearest_limited_tg(to);
    bool running = READ(rq, READ(cfs_rq, cfs_rq, rq), curr) == task;
    struct ts_thread_record record = {
        .header = {.time = time,
                   .cgroup_id = limited_tg ? cgroup_id_of(limited_tg) : 0,
                   .cpu = to_cpu,
                   .kind = TS_MOVE,
                   .flags =
                       (was_throttled ? TS_TASK_WAS_THROTTLED : 0) | (running ? TS_RUNNING : 0)},
        .tid = READ(task_struct, task, pid)};
    submit(&record.header, sizeof(record));
    return 0;
}

/*
 * The wait so far is reported now, while the reader can still compare it with the throttles of the
 * old CPU.
 */
__noinline int on_migration(task_addr task, __u32 to_cpu) {
    if (!task_on_rq(task))
        return 0;
    if (!reports_threads)
        return on_move(task, to_cpu);
    cfs_rq_addr cfs_rq = READ(task_struct, task, se.cfs_rq);
    if (task_is_sched_delayed(task))
        send_usage(task, TS_SCHED_DELAYED, 0, 0, IN_HOOK);
    else if (READ(cfs_rq, cfs_rq, throttle_count) ||
             rq_clock_of(task) - runqueue(cpu_of(cfs_rq))->unthrottle_clock < RECENT_UNTHROTTLE_NS)
        send_usage(task, TS_MIGRATED, 0, 0, IN_HOOK);
    return on_move(task, to_cpu);
}

SEC("tp_btf/sched_migrate_task")
int BPF_PROG(sched_migrate_task, struct task_struct *task, int dest_cpu) {
    if (!is_watched_typed(task->sched_task_group))
        return 0;
    return on_migration(address_of(task), dest_cpu);
}

/* On entry, `sched_task_group` is the new group, and `se.cfs_rq` is still the old group's queue. */
static __always_inline int on_group_change(task_addr task) {
    log_if_running(task);
    cfs_rq_addr cfs_rq = READ(task_struct, task, se.cfs_rq);
    tg_addr from = tg_of(cfs_rq);
    bool was_watched = watched[slot_of(from)] && from != root_tg;
    if (watch_if_under_limit(READ(task_struct, task, sched_task_group)) || was_watched) {
        __u64 id = reports_threads && was_watched ? cgroup_id_of(from) : 0;
        if (id)
            send_path_once(from, id, IN_HOOK);
        if (reports_threads)
            send_usage(task, TS_CHANGED_CGROUP | TS_MIGRATED, 0, id, IN_HOOK);
        on_move(task, cpu_of(cfs_rq));
    }
    return 0;
}
ON_ENTRY(task_change_group_fair, on_group_change)
