/*
 * These functions report each thread's CPU time and wait time. The kernel keeps both totals, so the
 * probes keep no state. They send the totals from time to time, and the reader takes differences.
 */
#pragma once

#include "runnable_scan.h"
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
    if (!reports_threads)
        return;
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
    if (!reports_threads || !kernel_has_sched_info())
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

/* A name costs as much as a thread or two, so a walk over threads stops after this many. */
#define NAMES_PER_RUN 8
#define RUNNING_THREADS_PER_RUN (READS_DIRECTLY ? 64 : 12)

/* Returns whether there is time for another thread. */
__noinline int send_running_thread(__u32 index, __u32 context) {
    struct scratch *scratch = scratch_for(context);
    struct ts_scanned_queue *queue = scanned_queue(scratch, index);
    if (!queue || !queue->running)
        return true;
    cfs_rq_addr cfs_rq = cfs_rq_at(scratch->cfs_rq_array, queue->cpu);
    send_usage(READ(rq, READ(cfs_rq, cfs_rq, rq), curr), 0, 0, 0, context);
    return ++scratch->threads_sent < RUNNING_THREADS_PER_RUN && scratch->names_sent < NAMES_PER_RUN;
}

/*
 * Call this right after a scan. It reports the running threads, which may not switch for a long
 * time. There may be too many for one run, so the first CPU is chosen at random.
 */
static __always_inline void send_running_threads(__u32 context) {
    struct scratch *scratch = scratch_for(context);
    if (!reports_threads || !scratch)
        return;
    scratch->names_sent = scratch->threads_sent = 0;
    __u32 count = scratch->scan.queues;
    __u32 first = count > NAMES_PER_RUN ? bpf_get_prandom_u32() : 0;
    barrier_var(first);
    REPEAT (step, possible_cpus) {
        if (step >= count || !send_running_thread((first % count + step) % count, context))
            break;
    }
}
