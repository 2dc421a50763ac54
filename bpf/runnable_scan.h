/* Counting a group's threads, and its use, on every CPU at once. */
#pragma once

#include "cfs_rq.h"

#define SAMPLE_SLOTS 4096
/* A census costs a few reads per CPU, so wider nodes take them less often. */
#define SAMPLE_GAP_NS_PER_CPU 500000

__u64 last_sampled[SAMPLE_SLOTS];

/* A thread that has just been parked is off the queue, and is reported only as it leaves the CPU.
 */
static __noinline __u32 threads_seen_on(queue_t queue) {
    bool leaving = kernel_parks_threads() && current_on(queue) &&
                   is_parked(READ(rq, READ(cfs_rq, queue, rq), curr));
    return runnable_under(queue) + leaving;
}

/* `entity` is 0 unless its use is wanted. */
__noinline int count_queue(queue_t queue, entity_t entity, __u32 cpu, __u32 context) {
    struct workspace *space = workspace_for(context);
    if (!space)
        return 0;
    struct ts_census_record *record = &space->census;
    __u32 runnable = queue ? threads_seen_on(queue) : 0;
    record->queues[cpu & (TS_MAX_CPUS - 1)] = runnable & TS_CENSUS_COUNT;
    if (!queue)
        return 0;
    record->reached++;
    if (runnable && (record->header.flags & TS_FOLLOWED))
        call_attention(cpu);
    if (entity) {
        __s64 balance = balance_of(queue);
        record->debt += balance < 0 ? -balance : 0;
        record->usage += READ(sched_entity, entity, sum_exec_runtime);
    }
    return 0;
}

/* From CPU `first` on. `entities` is as `entity`. */
__noinline int count_queues(__u64 queues, __u64 entities, __u32 first, __u32 cpus, __u32 context) {
    struct batch batch;
    read_batch(&batch, queues, entities, first, cpus);
#pragma unroll
    for (__u32 i = 0; i < BATCH; i++) {
        __u32 cpu = first + i;
        if (cpu >= cpus)
            break;
        queue_t queue = queue_in(&batch, i, queues, cpu);
        count_queue(queue, entities ? entity_in(&batch, i, queue) : 0, cpu, context);
    }
    return 0;
}

/*
 * Other CPUs go on while they are read, so a thread that moves could be counted twice. The smaller
 * of two readings cannot be too high at a moment between them, and the census is dated there.
 */
__noinline int recount_queue(__u64 queues, __u32 cpu, __u32 context) {
    struct workspace *space = workspace_for(context);
    if (!space)
        return 0;
    __u16 *entry = &space->census.queues[cpu & (TS_MAX_CPUS - 1)];
    queue_t queue = queue_among(queues, cpu);
    __u32 runnable = threads_seen_on(queue);
    /* Threads that have been parked since were runnable then, and have records of their own. */
    if (runnable < *entry && !(kernel_parks_threads() && READ(cfs_rq, queue, throttle_count)))
        *entry = runnable;
    if (*entry && is_running(queue))
        *entry |= TS_CENSUS_RUNNING;
    return 0;
}

/* Returns the census's time, for the records that belong with it. */
__noinline __u64 send_census(group_t group, __u32 flags, __u32 context) {
    struct workspace *space = workspace_for(context);
    if (!space)
        return 0;
    struct ts_census_record *record = &space->census;
    record->header = (struct ts_header){.group = id_of(group), .kind = TS_CENSUS, .flags = flags};
    record->began = bpf_ktime_get_ns();
    if (is_throttled_somewhere(group))
        record->header.flags |= TS_FOLLOWED;
    record->usage = record->debt = record->reached = 0;
    record->cpus = cpu_span;

    __u64 queues = READ(task_group, group, cfs_rq);
    __u64 entities = flags & TS_WITH_USAGE ? entities_of(group) : 0;
#pragma nounroll
    for (__u32 cpu = 0; cpu < possible_cpus && cpu < record->cpus; cpu += BATCH)
        count_queues(queues, entities, cpu, record->cpus, context);
    record->header.time = bpf_ktime_get_ns();
    /* Another CPU may have made the first throttle, or the last unthrottle, meanwhile. */
    record->header.flags = flags | (is_throttled_somewhere(group) ? TS_FOLLOWED : 0);
#pragma nounroll
    for (__u32 cpu = 0; cpu < possible_cpus && cpu < record->cpus; cpu++) {
        if (record->queues[cpu & (TS_MAX_CPUS - 1)])
            recount_queue(queues, cpu, context);
    }

    __u64 size = __builtin_offsetof(struct ts_census_record, queues) + record->cpus * sizeof(__u16);
    barrier_var(size);
    if (size <= sizeof(*record))
        submit(&record->header, size);
    return record->header.time;
}

/* Outside a stall, this is how runnable threads are sampled. Gives whether one was due. */
static __always_inline bool send_census_if_due(group_t group, __u64 now) {
    __u64 *last = &last_sampled[slot_of(group) & (SAMPLE_SLOTS - 1)];
    if (now < *last + (__u64)cpu_span * SAMPLE_GAP_NS_PER_CPU)
        return false;
    *last = now;
    send_census(group, 0, IN_HOOK);
    return true;
}
