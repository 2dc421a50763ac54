/*
 * Each thread's time on a CPU and waiting for one. The kernel keeps both totals, so the probes keep
 * none: they send them now and then, and the reader takes differences.
 */
#pragma once

#include "cfs_rq.h"
#include "task_identity.h"

/* `clock` is a run queue's, to measure a wait that has not ended. */
__noinline int send_usage(task_t task, __u32 flags, __u64 clock, __u64 other, __u32 context) {
    /* Real-time threads are not charged to the quota. */
    if (READ(task_struct, task, prio) < MAX_RT_PRIO)
        return 0;
    struct ts_usage_record record;
    __u32 cpu = task_cpu(task);
    if (!describe_task(&record.task, task, TS_USAGE, cpu, context) && !(flags & TS_REGROUPED))
        return 0;
    record.task.header.flags = flags;
    __u64 ran_before;
    READ_BOTH(task_struct, task, se.sum_exec_runtime, se.prev_sum_exec_runtime, record.ran,
              ran_before);
    record.last_run = record.ran - ran_before;
    record.waited = record.last_wait = 0;
    record.other = other;
    if (kernel_times_waits()) {
        /* In this order, a wait that ends meanwhile on another CPU is not counted twice. */
        record.waited = READ(task_struct, task, sched_info.run_delay);
        __u64 since = clock ? READ(task_struct, task, sched_info.last_queued) : 0;
        record.last_wait = since && since < clock ? clock - since : 0;
        record.waited += record.last_wait;
    }
    submit(&record.task.header, sizeof(record));
    return 0;
}

static __always_inline __u64 clock_of(task_t task) {
    return READ(rq, READ(cfs_rq, READ(task_struct, task, se.cfs_rq), rq), clock);
}

__noinline int send_last_run(task_t task, __u32 exiting) {
    return send_usage(task, exiting && is_dead(task) ? TS_ENDED : 0, 0, 0, IN_HOOK);
}

static __always_inline __u64 last_run_of(task_t task) {
    return READ(task_struct, task, se.sum_exec_runtime) -
           READ(task_struct, task, se.prev_sum_exec_runtime);
}

/* With a `previous` thread, this wait is a sample of who else has the CPU. */
__noinline int send_wait(task_t task, task_t previous, __u64 clock, __u64 since) {
    __u64 rival = 0;
    if (kernel_times_waits() && previous && READ(task_struct, previous, pid)) {
        group_t group = READ(task_struct, previous, sched_task_group);
        if (!id_of(group))
            group = root_group;
        /* A kernel thread often slips in for a moment, just as someone else's turn ends. */
        if (group != root_group || 16 * last_run_of(previous) > clock - since) {
            rival = id_of(group);
            introduce(group, rival, IN_HOOK);
        }
    }
    return send_usage(task, 0, clock, rival, IN_HOOK);
}

static __always_inline void account_departure(struct task_struct *task) {
    if ((task->se.sum_exec_runtime ^ task->se.prev_sum_exec_runtime) >> TS_RUN_BITS ||
        task->exit_state)
        send_last_run(address_of(task), task->exit_state);
}

/* A thread that was waiting at the last unthrottle may have been stalled, so its wait is told
 * whole. */
static __always_inline void account_arrival(struct task_struct *task, struct cfs_rq *queue,
                                            struct task_struct *previous, bool from_elsewhere,
                                            __u64 released) {
    if (!kernel_times_waits())
        return;
    __u64 since = task->sched_info.last_queued;
    if (!since)
        return;
    bool sampled = false;
    if (from_elsewhere) {
        __u64 before = task->sched_info.run_delay;
        sampled = (before ^ (before + queue->rq->clock - since)) >> TS_WAIT_BITS;
    }
    if (sampled || since <= released)
        send_wait(address_of(task), sampled ? address_of(previous) : 0, queue->rq->clock, since);
}

__noinline int send_current(group_t group, __u32 cpu, __u32 context) {
    return send_usage(READ(rq, READ(cfs_rq, queue_of(group, cpu), rq), curr), 0, 0, 0, context);
}

/* Just after a census of the group, for the threads that may not switch for a long time. */
static __always_inline void send_running_threads(group_t group, __u32 context) {
    struct workspace *space = workspace_for(context);
#pragma nounroll
    for (__u32 cpu = 0; space && cpu < possible_cpus && cpu < cpu_span; cpu++) {
        if (space->census.queues[cpu & (TS_MAX_CPUS - 1)] & TS_CENSUS_RUNNING)
            send_current(group, cpu, context);
    }
}

/*
 * A walk of every thread on the node, by its two lists: of processes, and of each one's threads.
 * Both are safe under RCU. It starts at this process, and the list's head is the idle task.
 */
static __always_inline task_t next_thread(task_t task, task_t first) {
    __u64 head = READ(task_struct, task, signal) + OFFSET(signal_struct, thread_head);
    __u64 next = next_in_list(task + OFFSET(task_struct, thread_node));
    if (next != head)
        return next ? next - OFFSET(task_struct, thread_node) : 0;
    next = next_in_list(READ(task_struct, task, group_leader) + OFFSET(task_struct, tasks));
    task_t process = next - OFFSET(task_struct, tasks);
    return next && process != first ? process : 0;
}

/* `share` has how many turns there are, and in its high half which this is. */
__noinline task_t thread_step(task_t task, task_t first, __u64 share) {
    if (watched[slot_of(READ(task_struct, task, sched_task_group))] && !is_dead(task)) {
        threads_found++;
        if ((__u32)share && READ(task_struct, task, pid) % (__u32)share == share >> 32) {
            /* An idle CPU's clock stands still, though threads wait on its throttled queues. */
            __u64 here = clock_of(bpf_get_current_task());
            __u64 there = clock_of(task);
            send_usage(task, TS_SWEPT, here > there ? here : there, 0, IN_SURVEY);
        }
    }
    return next_thread(task, first);
}

/* As DEFINE_WALK, but with two levels, since calls nest no deeper than eight. */
#define THREADS_PER_LEVEL 512

__noinline task_t walk_some_threads(task_t task, task_t first, __u64 share) {
#pragma nounroll
    for (int i = 0; i < THREADS_PER_LEVEL && task; i++)
        task = thread_step(task, first, share);
    return task;
}

static __always_inline void send_all_threads(__u32 turns, __u32 turn) {
    task_t first = READ(task_struct, bpf_get_current_task(), group_leader);
    task_t task = first;
    threads_found = 0;
#pragma nounroll
    for (int i = 0; i < THREADS_PER_LEVEL && task; i++)
        task = walk_some_threads(task, first, (__u64)turn << 32 | turns);
}
