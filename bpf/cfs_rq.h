/* These functions read and report one cfs_rq, which is the run queue of one group on one CPU. */
#pragma once

#include "cpu_marks.h"

static __always_inline tg_addr tg_of(cfs_rq_addr cfs_rq) {
    return READ(cfs_rq, cfs_rq, tg);
}

static __always_inline __u32 cpu_of(cfs_rq_addr cfs_rq) {
    return READ(rq, READ(cfs_rq, cfs_rq, rq), cpu);
}

static __always_inline __s64 runtime_remaining_of(cfs_rq_addr cfs_rq) {
    return READ(cfs_rq, cfs_rq, runtime_remaining);
}

static __always_inline bool runtime_enabled(cfs_rq_addr cfs_rq) {
    return READ(cfs_rq, cfs_rq, runtime_enabled) != 0;
}

/*
 * A task-based kernel lets a thread run under a throttled queue only to finish its work in the
 * kernel, and throttles it before it reaches user mode. Such a thread does not count as running.
 */
__noinline int is_running(cfs_rq_addr cfs_rq) {
    if (!curr_of(cfs_rq))
        return false;
    task_addr task = READ(rq, READ(cfs_rq, cfs_rq, rq), curr);
    return READ(cfs_rq, READ(task_struct, task, se.cfs_rq), throttle_count) == 0;
}

/*
 * Returns all the CPU time that was ever subtracted from the queue's runtime_remaining. The group's
 * sched_entity runs for exactly as long as its threads do, but the kernel updates it at other
 * moments, so the difference in exec_start is added.
 *
 * The kernel functions that move runtime are inlined, and this total lets the reader infer what
 * they did. Between two records, the change in runtime_remaining plus the change in this total is
 * the runtime that came from the pool or went back to it.
 */
__noinline __u64 total_charged(tg_addr tg, cfs_rq_addr cfs_rq, __u32 cpu) {
    se_addr se = se_of(tg, cfs_rq, cpu);
    __u64 exec_start, charged;
    READ_BOTH(sched_entity, se, exec_start, sum_exec_runtime, exec_start, charged);
    se_addr current = curr_of(cfs_rq);
    if (current && curr_of(READ(sched_entity, se, cfs_rq)) == se)
        charged += READ(sched_entity, current, exec_start) - exec_start;
    return charged;
}

static __always_inline void read_runnable(struct ts_queue_record *record, cfs_rq_addr cfs_rq) {
    record->runnable = h_nr_runnable_of(cfs_rq);
    record->header.flags |=
        (cfs_rq_throttled(cfs_rq) ? TS_THROTTLED : 0) | (is_running(cfs_rq) ? TS_RUNNING : 0);
}

static __always_inline void read_runtime(struct ts_queue_record *record, tg_addr tg,
                                         cfs_rq_addr cfs_rq) {
    record->runtime_remaining = runtime_remaining_of(cfs_rq);
    record->charged = total_charged(tg, cfs_rq, record->header.cpu);
}

static __always_inline struct ts_queue_record queue_record(enum ts_kind kind, tg_addr tg, __u32 cpu,
                                                           __u64 time) {
    return (struct ts_queue_record){
        .header = {.time = time, .cgroup_id = cgroup_id_of(tg), .cpu = cpu, .kind = kind}};
}

__noinline int send_runtime(cfs_rq_addr cfs_rq, __u32 cpu, __u64 time) {
    tg_addr tg = tg_of(cfs_rq);
    struct ts_queue_record record = queue_record(TS_RUNTIME, tg, cpu, time);
    read_runtime(&record, tg, cfs_rq);
    submit_quietly(&record.header, sizeof(record));
    return 0;
}

__noinline int send_runnable(tg_addr tg, __u32 cpu, __u64 time) {
    cfs_rq_addr cfs_rq = cfs_rq_of(tg, cpu);
    struct ts_queue_record record = {.header = {.time = time, .cpu = cpu, .kind = TS_RUNNABLE}};
    read_runnable(&record, cfs_rq);
    /* The switch that follows a throttle usually has nothing to add. */
    struct ts_runqueue *state = runqueue(cpu);
    if (state->just_throttled == cfs_rq) {
        state->just_throttled = 0;
        if (record.runnable == state->runnable_at_throttle && record.header.flags == TS_THROTTLED)
            return 0;
    }
    if (record.runnable)
        mark_cpu(tg, cpu);
    record.header.cgroup_id = cgroup_id_of(tg);
    submit(&record.header, __builtin_offsetof(struct ts_queue_record, runtime_remaining));
    return 0;
}

/*
 * Sends the runnable count of `tg` and of each ancestor that has a throttled queue on any CPU. The
 * walk ends before `stop`.
 */
__noinline int send_runnable_upwards(tg_addr tg, tg_addr stop, __u32 cpu, __u64 time) {
#pragma nounroll
    for (int depth = 0; depth < TS_MAX_DEPTH; depth++) {
        if (!tg || tg == stop || tg == root_tg)
            break;
        if (has_throttled_cfs_rq(tg))
            send_runnable(tg, cpu, time);
        tg = parent_of(tg);
    }
    return 0;
}

static __always_inline void send_runnable_above(tg_addr tg, __u32 cpu, __u64 time) {
    tg_addr parent = parent_of(tg);
    if (parent != root_tg)
        send_runnable_upwards(parent, 0, cpu, time);
}

/*
 * Hooks on a queue need no task to start from, so they are where a CPU that was plugged in later is
 * registered.
 */
static __always_inline void register_cpu(cfs_rq_addr cfs_rq, __u32 cpu) {
    save_percpu_offset(cfs_rq, cpu);
    if (cpu >= present_cpus)
        present_cpus = cpu + 1;
    mark_cpu_active(cpu);
}

static __always_inline __u32 register_cpu_of(cfs_rq_addr cfs_rq) {
    __u32 cpu = cpu_of(cfs_rq);
    register_cpu(cfs_rq, cpu);
    return cpu;
}
