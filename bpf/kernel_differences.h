/* Every way in which the supported kernels differ, each behind one accessor. */
#pragma once

#include "globals.h"
#include "kernel_read.h"

/* Task-based kernels park each thread on its way to user mode; classic ones dequeue the group. */
static __always_inline bool kernel_throttles_tasks(void) {
    return HAS(cfs_rq, throttled_limbo_list);
}

static __always_inline bool task_is_throttled(task_addr task) {
    return kernel_throttles_tasks() && READ_NARROW(task_struct, task, throttled);
}

/* From 6.12 a thread that goes to sleep may stay queued for a while. */
static __always_inline bool kernel_delays_dequeues(void) {
    return HAS(sched_entity, sched_delayed);
}

static __always_inline bool task_is_sched_delayed(task_addr task) {
    return kernel_delays_dequeues() && READ_NARROW(task_struct, task, se.sched_delayed);
}

/* `on_rq` is an int, and a byte in 7.3. */
static __always_inline bool task_on_rq(task_addr task) {
    return READ_NARROW(task_struct, task, on_rq) != 0;
}

/* 5.14 renamed the field. */
static __always_inline bool task_is_dead(task_addr task) {
    return (HAS(task_struct, __state) ? READ(task_struct, task, __state)
                                      : READ(task_struct, task, state)) &
           TASK_DEAD;
}

/* With CONFIG_SCHED_INFO, which distributions have. Time parked or throttled counts as waiting. */
static __always_inline bool kernel_has_sched_info(void) {
    return HAS(task_struct, sched_info);
}

/* 5.16 moved the field, on x86 and arm64 alike. */
static __always_inline __u32 task_cpu_typed(struct task_struct *task) {
    return HAS(thread_info, cpu) ? LOAD_IN_BRANCH(task->thread_info.cpu)
                                 : LOAD_IN_BRANCH(task->cpu);
}

static __always_inline __u32 task_cpu(task_addr task) {
    return HAS(thread_info, cpu) ? READ(task_struct, task, thread_info.cpu)
                                 : READ(task_struct, task, cpu);
}

/* `throttled` is an int, and later one bit. */
static __always_inline bool cfs_rq_throttled(cfs_rq_addr cfs_rq) {
    return READ_NARROW(cfs_rq, cfs_rq, throttled) != 0;
}

/* Threads and child groups on this queue itself. */
static __always_inline __u32 nr_queued_of(cfs_rq_addr cfs_rq) {
    return HAS(cfs_rq, nr_queued) ? READ(cfs_rq, cfs_rq, nr_queued)
                                  : READ(cfs_rq, cfs_rq, nr_running);
}

/* Threads on this queue and below, delayed sleepers included. */
static __always_inline __u32 h_nr_queued_of(cfs_rq_addr cfs_rq) {
    return HAS(cfs_rq, h_nr_queued) ? READ(cfs_rq, cfs_rq, h_nr_queued)
                                    : READ(cfs_rq, cfs_rq, h_nr_running);
}

/* The same without delayed sleepers. Stable kernels gained these fields one at a time. */
static __always_inline __u32 h_nr_runnable_of(cfs_rq_addr cfs_rq) {
    if (HAS(cfs_rq, h_nr_runnable))
        return READ(cfs_rq, cfs_rq, h_nr_runnable);
    __u32 queued = h_nr_queued_of(cfs_rq);
    if (HAS(cfs_rq, h_nr_delayed) && queued)
        return queued - READ(cfs_rq, cfs_rq, h_nr_delayed);
    return queued;
}

/* False only if a thread is surely runnable under this queue. */
static __always_inline bool may_be_empty_typed(struct cfs_rq *cfs_rq) {
    if (HAS(cfs_rq, h_nr_runnable))
        return LOAD_IN_BRANCH(cfs_rq->h_nr_runnable) == 0;
    if (kernel_delays_dequeues())
        return true;
    return (HAS(cfs_rq, h_nr_queued) ? LOAD_IN_BRANCH(cfs_rq->h_nr_queued)
                                     : LOAD_IN_BRANCH(cfs_rq->h_nr_running)) == 0;
}

/* In 7.3 `curr` serves the root queue only. */
static __always_inline se_addr curr_of(cfs_rq_addr cfs_rq) {
    return HAS(cfs_rq, h_curr) ? READ(cfs_rq, cfs_rq, h_curr) : READ(cfs_rq, cfs_rq, curr);
}

/* 7.2 replaced a group's arrays of queues and entities with one per-CPU struct that holds both. */
static __always_inline bool kernel_has_percpu_queues(void) {
    return !HAS(task_group, se);
}

static __always_inline void save_percpu_offset(cfs_rq_addr cfs_rq, __u32 cpu) {
    struct ts_runqueue *state = runqueue(cpu);
    if (kernel_has_percpu_queues() && !state->percpu_offset)
        state->percpu_offset = cfs_rq - READ(task_group, READ(cfs_rq, cfs_rq, tg), cfs_rq);
}

/* `queues` is the group's `cfs_rq` field. Gives 0 for a CPU on which no probe has run yet. */
static __always_inline cfs_rq_addr cfs_rq_at(__u64 queues, __u32 cpu) {
    if (!kernel_has_percpu_queues())
        return read64(queues + cpu * sizeof(void *));
    __u64 offset = runqueue(cpu)->percpu_offset;
    return offset ? queues + offset : 0;
}

static __always_inline cfs_rq_addr cfs_rq_of(tg_addr tg, __u32 cpu) {
    return cfs_rq_at(READ(task_group, tg, cfs_rq), cpu);
}

/* The entity that stands for this queue on its parent's. */
static __always_inline se_addr se_of(tg_addr tg, cfs_rq_addr cfs_rq, __u32 cpu) {
    if (kernel_has_percpu_queues())
        return cfs_rq - OFFSET(cfs_tg_state, cfs_rq) + OFFSET(cfs_tg_state, se);
    return read64(READ(task_group, tg, se) + cpu * sizeof(void *));
}

/* A read costs about as much as copying a dozen words, so a census takes the arrays in batches. */
#define BATCH_SIZE 8
struct batch {
    cfs_rq_addr queues[BATCH_SIZE];
    se_addr entities[BATCH_SIZE];
};

/* Never 0. */
static __always_inline __u64 se_array_of(tg_addr tg) {
    return kernel_has_percpu_queues() ? tg : READ(task_group, tg, se);
}

static __always_inline void read_batch(struct batch *batch, __u64 queues, __u64 entities,
                                       __u32 first, __u32 cpus) {
    if (kernel_has_percpu_queues())
        return;
    *batch = (struct batch){};
    __u64 bytes = (__u64)(cpus - first) * sizeof(void *);
    barrier_var(bytes);
    if (bytes > sizeof(batch->queues))
        bytes = sizeof(batch->queues);
    bpf_probe_read_kernel(batch->queues, bytes, (void *)(queues + first * sizeof(void *)));
    if (entities)
        bpf_probe_read_kernel(batch->entities, bytes, (void *)(entities + first * sizeof(void *)));
}

static __always_inline cfs_rq_addr batch_cfs_rq(struct batch *batch, __u32 i, __u64 queues,
                                                __u32 cpu) {
    return kernel_has_percpu_queues() ? cfs_rq_at(queues, cpu) : batch->queues[i];
}

static __always_inline se_addr batch_se(struct batch *batch, __u32 i, cfs_rq_addr cfs_rq) {
    return kernel_has_percpu_queues() ? se_of(0, cfs_rq, 0) : batch->entities[i];
}

/* Burst came with 5.14. */
static __always_inline bool kernel_has_burst(void) {
    return HAS(cfs_bandwidth, burst);
}

static __always_inline __u64 burst_of(tg_addr tg) {
    return kernel_has_burst() ? READ(task_group, tg, cfs_bandwidth.burst) : 0;
}
