/* Every way in which the supported kernels differ, each behind one accessor. */
#pragma once

#include "globals.h"
#include "kernel_read.h"

/* Task-based kernels park each thread on its way to user mode; classic ones dequeue the group. */
static __always_inline bool kernel_parks_threads(void) {
    return HAS(cfs_rq, throttled_limbo_list);
}

static __always_inline bool is_parked(task_t task) {
    return kernel_parks_threads() && READ_NARROW(task_struct, task, throttled);
}

/* From 6.12 a thread that goes to sleep may stay queued for a while. */
static __always_inline bool kernel_delays_dequeues(void) {
    return HAS(sched_entity, sched_delayed);
}

static __always_inline bool is_delayed(task_t task) {
    return kernel_delays_dequeues() && READ_NARROW(task_struct, task, se.sched_delayed);
}

/* `on_rq` is an int, and a byte in 7.3. */
static __always_inline bool is_queued(task_t task) {
    return READ_NARROW(task_struct, task, on_rq) != 0;
}

/* 5.14 renamed the field. */
static __always_inline bool is_dead(task_t task) {
    return (HAS(task_struct, __state) ? READ(task_struct, task, __state)
                                      : READ(task_struct, task, state)) &
           TASK_DEAD;
}

/* With CONFIG_SCHED_INFO, which distributions have. Time parked or throttled counts as waiting. */
static __always_inline bool kernel_times_waits(void) {
    return HAS(task_struct, sched_info);
}

/* 5.16 moved the field, on x86 and arm64 alike. */
static __always_inline __u32 task_cpu_directly(struct task_struct *task) {
    return HAS(thread_info, cpu) ? APART(task->thread_info.cpu) : APART(task->cpu);
}

static __always_inline __u32 task_cpu(task_t task) {
    return HAS(thread_info, cpu) ? READ(task_struct, task, thread_info.cpu)
                                 : READ(task_struct, task, cpu);
}

/* `throttled` is an int, and later one bit. */
static __always_inline bool is_throttled(queue_t queue) {
    return READ_NARROW(cfs_rq, queue, throttled) != 0;
}

/* Threads and child groups on this queue itself. */
static __always_inline __u32 entities_on(queue_t queue) {
    return HAS(cfs_rq, nr_queued) ? READ(cfs_rq, queue, nr_queued)
                                  : READ(cfs_rq, queue, nr_running);
}

/* Threads on this queue and below, delayed sleepers included. */
static __always_inline __u32 queued_under(queue_t queue) {
    return HAS(cfs_rq, h_nr_queued) ? READ(cfs_rq, queue, h_nr_queued)
                                    : READ(cfs_rq, queue, h_nr_running);
}

/* The same without delayed sleepers. Stable kernels gained these fields one at a time. */
static __always_inline __u32 runnable_under(queue_t queue) {
    if (HAS(cfs_rq, h_nr_runnable))
        return READ(cfs_rq, queue, h_nr_runnable);
    __u32 queued = queued_under(queue);
    if (HAS(cfs_rq, h_nr_delayed) && queued)
        return queued - READ(cfs_rq, queue, h_nr_delayed);
    return queued;
}

/* False only if a thread is surely runnable under this queue. */
static __always_inline bool may_be_vacant_directly(struct cfs_rq *queue) {
    if (HAS(cfs_rq, h_nr_runnable))
        return APART(queue->h_nr_runnable) == 0;
    if (kernel_delays_dequeues())
        return true;
    return (HAS(cfs_rq, h_nr_queued) ? APART(queue->h_nr_queued) : APART(queue->h_nr_running)) == 0;
}

/* In 7.3 `curr` serves the root queue only. */
static __always_inline entity_t current_on(queue_t queue) {
    return HAS(cfs_rq, h_curr) ? READ(cfs_rq, queue, h_curr) : READ(cfs_rq, queue, curr);
}

/* 7.2 replaced a group's arrays of queues and entities with one per-CPU struct that holds both. */
static __always_inline bool kernel_has_percpu_queues(void) {
    return !HAS(task_group, se);
}

static __always_inline void learn_percpu_offset(queue_t queue, __u32 cpu) {
    struct ts_runqueue *state = runqueue(cpu);
    if (kernel_has_percpu_queues() && !state->percpu_offset)
        state->percpu_offset = queue - READ(task_group, READ(cfs_rq, queue, tg), cfs_rq);
}

/* `queues` is the group's `cfs_rq` field. Gives 0 for a CPU on which no probe has run yet. */
static __always_inline queue_t queue_among(__u64 queues, __u32 cpu) {
    if (!kernel_has_percpu_queues())
        return read64(queues + cpu * sizeof(void *));
    __u64 offset = runqueue(cpu)->percpu_offset;
    return offset ? queues + offset : 0;
}

static __always_inline queue_t queue_of(group_t group, __u32 cpu) {
    return queue_among(READ(task_group, group, cfs_rq), cpu);
}

/* The entity that stands for this queue on its parent's. */
static __always_inline entity_t entity_of(group_t group, queue_t queue, __u32 cpu) {
    if (kernel_has_percpu_queues())
        return queue - OFFSET(cfs_tg_state, cfs_rq) + OFFSET(cfs_tg_state, se);
    return read64(READ(task_group, group, se) + cpu * sizeof(void *));
}

/* A read costs about as much as copying a dozen words, so a census takes the arrays in batches. */
#define BATCH 8
struct batch {
    queue_t queues[BATCH];
    entity_t entities[BATCH];
};

/* Never 0. */
static __always_inline __u64 entities_of(group_t group) {
    return kernel_has_percpu_queues() ? group : READ(task_group, group, se);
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

static __always_inline queue_t queue_in(struct batch *batch, __u32 i, __u64 queues, __u32 cpu) {
    return kernel_has_percpu_queues() ? queue_among(queues, cpu) : batch->queues[i];
}

static __always_inline entity_t entity_in(struct batch *batch, __u32 i, queue_t queue) {
    return kernel_has_percpu_queues() ? entity_of(0, queue, 0) : batch->entities[i];
}

/* Burst came with 5.14. */
static __always_inline bool kernel_has_burst(void) {
    return HAS(cfs_bandwidth, burst);
}

static __always_inline __u64 burst_of(group_t group) {
    return kernel_has_burst() ? READ(task_group, group, cfs_bandwidth.burst) : 0;
}
