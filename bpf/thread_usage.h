/*
 * These functions report each thread's CPU time and wait time. The kernel keeps both totals, so the
 * probes keep no state. They send the totals from time to time, and the reader takes differences.
 */
#pragma once

#include "cfs_rq.h"
#include "task_identity.h"

/* `clock` is a run queue's clock, and is used to measure a wait that has not ended. It can be 0. */
__noinline int send_usage(task_addr task, __u32 flags, __u64 clock, __u64 other_cgroup,
                          __u32 context) {
    /* Real-time threads are not charged to the quota. */
    if (READ(task_struct, task, prio) < MAX_RT_PRIO)
        return 0;
    struct ts_usage_record record;
    __u32 cpu = task_cpu(task);
    if (!fill_task_record(&record.task, task, TS_USAGE, cpu, context) &&
        !(flags & TS_CHANGED_CGROUP))
        return 0;
    record.task.header.flags = flags;
    __u64 prev_sum_exec_runtime;
    READ_BOTH(task_struct, task, se.sum_exec_runtime, se.prev_sum_exec_runtime,
              record.sum_exec_runtime, prev_sum_exec_runtime);
    record.last_run = record.sum_exec_runtime - prev_sum_exec_runtime;
    record.run_delay = record.last_wait = 0;
    record.other_cgroup = other_cgroup;
    if (kernel_has_sched_info()) {
        /*
         * With the reads in this order, a wait that ends on another CPU in between is not counted
         * twice.
         */
        record.run_delay = READ(task_struct, task, sched_info.run_delay);
        __u64 last_queued = clock ? READ(task_struct, task, sched_info.last_queued) : 0;
        record.last_wait = last_queued && last_queued < clock ? clock - last_queued : 0;
        record.run_delay += record.last_wait;
    }
    submit(&record.task.header, sizeof(record));
    return 0;
}

static __always_inline __u64 rq_clock_of(task_addr task) {
    return READ(rq, READ(cfs_rq, READ(task_struct, task, se.cfs_rq), rq), clock);
}

__noinline int send_last_run(task_addr task, __u32 exiting) {
    return send_usage(task, exiting && task_is_dead(task) ? TS_TASK_DEAD : 0, 0, 0, IN_HOOK);
}

static __always_inline __u64 last_run_of(task_addr task) {
    return READ(task_struct, task, se.sum_exec_runtime) -
           READ(task_struct, task, se.prev_sum_exec_runtime);
}

/* If `prev` is not 0, this wait is a sample of which other cgroup had the CPU. */
__noinline int send_wait(task_addr task, task_addr prev, __u64 clock, __u64 last_queued) {
    __u64 competing_cgroup = 0;
    if (kernel_has_sched_info() && prev && READ(task_struct, prev, pid)) {
        tg_addr tg = READ(task_struct, prev, sched_task_group);
        if (!cgroup_id_of(tg))
            tg = root_tg;
        /*
         * A kernel thread often runs for a moment just as another thread's turn ends. So the root
         * cgroup is reported only if it ran for more than a sixteenth of the wait.
         */
        if (tg != root_tg || 16 * last_run_of(prev) > clock - last_queued) {
            competing_cgroup = cgroup_id_of(tg);
            send_path_once(tg, competing_cgroup, IN_HOOK);
        }
    }
    return send_usage(task, 0, clock, competing_cgroup, IN_HOOK);
}

static __always_inline void account_switch_out(struct task_struct *task) {
    if ((task->se.sum_exec_runtime ^ task->se.prev_sum_exec_runtime) >> TS_CPU_TIME_STEP_BITS ||
        task->exit_state)
        send_last_run(address_of(task), task->exit_state);
}

/*
 * A thread that was waiting at the last unthrottle may have been stalled, so its wait is always
 * reported, and not only sampled.
 */
static __always_inline void account_switch_in(struct task_struct *task, struct cfs_rq *cfs_rq,
                                              struct task_struct *prev, bool tg_changed,
                                              __u64 unthrottle_clock) {
    if (!kernel_has_sched_info())
        return;
    __u64 last_queued = task->sched_info.last_queued;
    if (!last_queued)
        return;
    bool sampled = false;
    if (tg_changed) {
        __u64 before = task->sched_info.run_delay;
        sampled = (before ^ (before + cfs_rq->rq->clock - last_queued)) >> TS_WAIT_STEP_BITS;
    }
    if (sampled || last_queued <= unthrottle_clock)
        send_wait(address_of(task), sampled ? address_of(prev) : 0, cfs_rq->rq->clock, last_queued);
}

__noinline int send_curr_usage(tg_addr tg, __u32 cpu, __u32 context) {
    return send_usage(READ(rq, READ(cfs_rq, cfs_rq_of(tg, cpu), rq), curr), 0, 0, 0, context);
}

/*
 * Call this right after a scan of the group. It reports the running threads, which may not switch
 * for a long time.
 */
static __always_inline void send_running_threads(tg_addr tg, __u32 context) {
    struct scratch *scratch = scratch_for(context);
#pragma nounroll
    for (__u32 cpu = 0; scratch && cpu < possible_cpus && cpu < present_cpus; cpu++) {
        if (scratch->scan.queues[cpu & (TS_MAX_CPUS - 1)] & TS_SCAN_RUNNING)
            send_curr_usage(tg, cpu, context);
    }
}

/*
 * Returns the next thread in a walk of all threads on the node. The walk follows the list of
 * processes, and each process's list of threads. Both are safe under RCU. It starts at the reader's
 * own process, and the head of the process list is the idle task.
 */
static __always_inline task_addr next_thread(task_addr task, task_addr first) {
    __u64 head = READ(task_struct, task, signal) + OFFSET(signal_struct, thread_head);
    __u64 next = next_in_list(task + OFFSET(task_struct, thread_node));
    if (next != head)
        return next ? next - OFFSET(task_struct, thread_node) : 0;
    next = next_in_list(READ(task_struct, task, group_leader) + OFFSET(task_struct, tasks));
    task_addr process = next - OFFSET(task_struct, tasks);
    return next && process != first ? process : 0;
}

/* `batch` holds the number of batches in its low half, and this batch's index in its high half. */
__noinline task_addr thread_step(task_addr task, task_addr first, __u64 batch) {
    if (watched[slot_of(READ(task_struct, task, sched_task_group))] && !task_is_dead(task)) {
        threads_found++;
        if ((__u32)batch && READ(task_struct, task, pid) % (__u32)batch == batch >> 32) {
            /*
             * The clock of an idle CPU does not advance, although threads wait on its throttled
             * queues.
             */
            __u64 local_clock = rq_clock_of(bpf_get_current_task());
            __u64 task_clock = rq_clock_of(task);
            send_usage(task, TS_FROM_DUMP, local_clock > task_clock ? local_clock : task_clock, 0,
                       IN_STATE_DUMP);
        }
    }
    return next_thread(task, first);
}

/* This works like DEFINE_WALK, but with two levels, because BPF calls can nest only eight deep. */
#define THREADS_PER_LEVEL 512

__noinline task_addr walk_some_threads(task_addr task, task_addr first, __u64 batch) {
#pragma nounroll
    for (int i = 0; i < THREADS_PER_LEVEL && task; i++)
        task = thread_step(task, first, batch);
    return task;
}

static __always_inline void send_all_threads(__u32 batch_count, __u32 batch_index) {
    task_addr first = READ(task_struct, bpf_get_current_task(), group_leader);
    task_addr task = first;
    threads_found = 0;
#pragma nounroll
    for (int i = 0; i < THREADS_PER_LEVEL && task; i++)
        task = walk_some_threads(task, first, (__u64)batch_index << 32 | batch_count);
}
