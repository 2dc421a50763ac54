/* Reading one run queue (group × CPU), and reporting on it. */
#pragma once

#include "task_group.h"

static __always_inline group_t group_of(queue_t queue) {
    return READ(cfs_rq, queue, tg);
}

static __always_inline __u32 cpu_of(queue_t queue) {
    return READ(rq, READ(cfs_rq, queue, rq), cpu);
}

static __always_inline __s64 balance_of(queue_t queue) {
    return READ(cfs_rq, queue, runtime_remaining);
}

static __always_inline bool is_enforced(queue_t queue) {
    return READ(cfs_rq, queue, runtime_enabled) != 0;
}

/*
 * A thread that a task-based kernel lets run under a throttled queue is only finishing in the
 * kernel, and is parked before it reaches user mode. It does not count as running.
 */
static __noinline bool is_running(queue_t queue) {
    if (!current_on(queue))
        return false;
    task_t task = READ(rq, READ(cfs_rq, queue, rq), curr);
    return READ(cfs_rq, READ(task_struct, task, se.cfs_rq), throttle_count) == 0;
}

/*
 * All the time that has been taken from the queue's balance. The group's entity runs for exactly
 * as long as its threads do, but is brought up to date at other moments, hence the correction.
 * With this the reader sees through the inlined functions that move runtime: between two records,
 * Δbalance + Δcharged is what came from the pool or went back to it.
 */
__noinline __u64 charged_to(group_t group, queue_t queue, __u32 cpu) {
    entity_t entity = entity_of(group, queue, cpu);
    __u64 dated, charged;
    READ_BOTH(sched_entity, entity, exec_start, sum_exec_runtime, dated, charged);
    entity_t current = current_on(queue);
    if (current && current_on(READ(sched_entity, entity, cfs_rq)) == entity)
        charged += READ(sched_entity, current, exec_start) - dated;
    return charged;
}

static __always_inline void read_occupancy(struct ts_queue_record *record, queue_t queue) {
    record->runnable = runnable_under(queue);
    record->header.flags |=
        (is_throttled(queue) ? TS_THROTTLED : 0) | (is_running(queue) ? TS_RUNNING : 0);
}

static __always_inline void read_ledger(struct ts_queue_record *record, group_t group,
                                        queue_t queue) {
    record->balance = balance_of(queue);
    record->charged = charged_to(group, queue, record->header.cpu);
}

static __always_inline struct ts_queue_record queue_record(enum ts_kind kind, group_t group,
                                                           __u32 cpu, __u64 time) {
    return (struct ts_queue_record){
        .header = {.time = time, .group = id_of(group), .cpu = cpu, .kind = kind}};
}

__noinline int send_balance(queue_t queue, __u32 cpu, __u64 time) {
    group_t group = group_of(queue);
    struct ts_queue_record record = queue_record(TS_BALANCE, group, cpu, time);
    read_ledger(&record, group, queue);
    submit(&record.header, sizeof(record));
    return 0;
}

__noinline int send_occupancy(group_t group, __u32 cpu, __u64 time) {
    if (!is_throttled_somewhere(group))
        return 0;
    struct ts_queue_record record = queue_record(TS_OCCUPANCY, group, cpu, time);
    read_occupancy(&record, queue_of(group, cpu));
    submit(&record.header, __builtin_offsetof(struct ts_queue_record, balance));
    return 0;
}

/* For `group` and each ancestor, up to but not including `stop`, that is throttled somewhere. */
__noinline int send_occupancies(group_t group, group_t stop, __u32 cpu, __u64 time) {
#pragma nounroll
    for (int depth = 0; depth < TS_MAX_DEPTH; depth++) {
        if (!group || group == stop || group == root_group)
            break;
        send_occupancy(group, cpu, time);
        group = parent_of(group);
    }
    return 0;
}

/* Hooks on a queue do not start at a task, so they are where a CPU plugged in later is learned. */
static __always_inline void enter_cpu(queue_t queue, __u32 cpu) {
    learn_percpu_offset(queue, cpu);
    if (cpu >= cpu_span)
        cpu_span = cpu + 1;
    call_attention(cpu);
}

static __always_inline __u32 enter_runqueue(queue_t queue) {
    __u32 cpu = cpu_of(queue);
    enter_cpu(queue, cpu);
    return cpu;
}
