/* This file has one accessor for each difference between the supported kernels. */
#pragma once

#include "globals.h"
#include "kernel_read.h"

/*
 * Task-based and unified kernels throttle each task as it returns to user mode, and put it on the
 * queue's throttled_limbo_list. Classic kernels dequeue the whole group.
 */
static __always_inline bool kernel_throttles_tasks(void) {
    return HAS(cfs_rq, throttled_limbo_list);
}

static __always_inline bool task_is_throttled(task_addr task) {
    return kernel_throttles_tasks() && READ_NARROW(task_struct, task, throttled);
}

/* Since 6.12, a thread that goes to sleep may stay queued for a while. This is delayed dequeue. */
static __always_inline bool kernel_delays_dequeues(void) {
    return HAS(sched_entity, sched_delayed);
}

static __always_inline bool task_is_sched_delayed(task_addr task) {
    return kernel_delays_dequeues() && READ_NARROW(task_struct, task, se.sched_delayed);
}

/* `on_rq` is an int in older kernels, and a byte in 7.3. */
static __always_inline bool task_on_rq(task_addr task) {
    return READ_NARROW(task_struct, task, on_rq) != 0;
}

/* Linux 5.14 renamed `state` to `__state`. */
static __always_inline bool task_is_dead(task_addr task) {
    return (HAS(task_struct, __state) ? READ(task_struct, task, __state)
                                      : READ(task_struct, task, state)) &
           TASK_DEAD;
}

/*
 * Wait times need CONFIG_SCHED_INFO, which distributions enable. The kernel counts the time that a
 * task or its queue is throttled as wait time.
 */
static __always_inline bool kernel_has_sched_info(void) {
    return HAS(task_struct, sched_info.run_delay);
}

/* Linux 5.16 moved `cpu` into thread_info, on both x86 and arm64. */
static __always_inline __u32 task_cpu_typed(struct task_struct *task) {
    return HAS(thread_info, cpu) ? LOAD_IN_BRANCH(task->thread_info.cpu)
                                 : LOAD_IN_BRANCH(task->cpu);
}

static __always_inline __u32 task_cpu(task_addr task) {
    return HAS(thread_info, cpu) ? READ(task_struct, task, thread_info.cpu)
                                 : READ(task_struct, task, cpu);
}

/* `throttled` is an int in older kernels, and one bit in newer ones. */
static __always_inline bool cfs_rq_throttled(cfs_rq_addr cfs_rq) {
    return READ_NARROW(cfs_rq, cfs_rq, throttled) != 0;
}

/* Returns the number of threads and child groups that are directly on this queue. */
static __always_inline __u32 nr_queued_of(cfs_rq_addr cfs_rq) {
    return HAS(cfs_rq, nr_queued) ? READ(cfs_rq, cfs_rq, nr_queued)
                                  : READ(cfs_rq, cfs_rq, nr_running);
}

/* Returns the number of threads on and below this queue, including those in delayed dequeue. */
static __always_inline __u32 h_nr_queued_of(cfs_rq_addr cfs_rq) {
    return HAS(cfs_rq, h_nr_queued) ? READ(cfs_rq, cfs_rq, h_nr_queued)
                                    : READ(cfs_rq, cfs_rq, h_nr_running);
}

/*
 * Returns the number of threads on and below this queue, without those in delayed dequeue. Stable
 * kernels gained these fields one at a time.
 */
static __always_inline __u32 h_nr_runnable_of(cfs_rq_addr cfs_rq) {
    if (HAS(cfs_rq, h_nr_runnable))
        return READ(cfs_rq, cfs_rq, h_nr_runnable);
    __u32 queued = h_nr_queued_of(cfs_rq);
    if (HAS(cfs_rq, h_nr_delayed) && queued)
        return queued - READ(cfs_rq, cfs_rq, h_nr_delayed);
    return queued;
}

/* Returns false only if a thread is certainly runnable on or below this queue. */
static __always_inline bool may_be_empty_typed(struct cfs_rq *cfs_rq) {
    if (HAS(cfs_rq, h_nr_runnable))
        return LOAD_IN_BRANCH(cfs_rq->h_nr_runnable) == 0;
    if (kernel_delays_dequeues())
        return true;
    return (HAS(cfs_rq, h_nr_queued) ? LOAD_IN_BRANCH(cfs_rq->h_nr_queued)
                                     : LOAD_IN_BRANCH(cfs_rq->h_nr_running)) == 0;
}

/* In 7.3, `curr` is used only on the root queue, and `h_curr` on the others. */
static __always_inline se_addr curr_of(cfs_rq_addr cfs_rq) {
    return HAS(cfs_rq, h_curr) ? READ(cfs_rq, cfs_rq, h_curr) : READ(cfs_rq, cfs_rq, curr);
}

/* Linux 7.2 replaced a group's `cfs_rq` and `se` arrays with one per-CPU struct that holds both. */
static __always_inline bool kernel_has_percpu_queues(void) {
    return !HAS(task_group, se);
}

static __always_inline void save_percpu_offset(cfs_rq_addr cfs_rq, __u32 cpu) {
    struct ts_runqueue *state = runqueue(cpu);
    if (kernel_has_percpu_queues() && !state->percpu_offset)
        state->percpu_offset = cfs_rq - READ(task_group, READ(cfs_rq, cfs_rq, tg), cfs_rq);
}

/*
 * `queues` is the value of tg->cfs_rq. Returns 0 if the queues are per-CPU data and no probe has
 * run on that CPU yet.
 */
static __always_inline cfs_rq_addr cfs_rq_at(__u64 queues, __u32 cpu) {
    if (!kernel_has_percpu_queues())
        return read64(queues + cpu * sizeof(void *));
    __u64 offset = runqueue(cpu)->percpu_offset;
    return offset ? queues + offset : 0;
}

static __always_inline cfs_rq_addr cfs_rq_of(tg_addr tg, __u32 cpu) {
    return cfs_rq_at(READ(task_group, tg, cfs_rq), cpu);
}

static __always_inline __u64 se_array_of(tg_addr tg) {
    return kernel_has_percpu_queues() ? 0 : READ(task_group, tg, se);
}

static __always_inline se_addr se_at(__u64 se_array, cfs_rq_addr cfs_rq, __u32 cpu) {
    if (kernel_has_percpu_queues())
        return cfs_rq - OFFSET(cfs_tg_state, cfs_rq) + OFFSET(cfs_tg_state, se);
    return read64(se_array + cpu * sizeof(void *));
}

/* Returns the sched_entity that represents this queue on its parent's queue. */
static __always_inline se_addr se_of(tg_addr tg, cfs_rq_addr cfs_rq, __u32 cpu) {
    return se_at(se_array_of(tg), cfs_rq, cpu);
}

/* Linux 5.14 added burst. */
static __always_inline bool kernel_has_burst(void) {
    return HAS(cfs_bandwidth, burst);
}

static __always_inline __u64 burst_of(tg_addr tg) {
    return kernel_has_burst() ? READ(task_group, tg, cfs_bandwidth.burst) : 0;
}
