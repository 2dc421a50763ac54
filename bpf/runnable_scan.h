/* A runnable scan counts a group's runnable threads, and can read its usage too. */
#pragma once

#include "cfs_rq.h"
#include "grant_counts.h"

#define SCAN_TIME_SLOTS 4096
/* A group can be active on every CPU, so nodes with more CPUs are sampled less often. */
#define SCAN_INTERVAL_NS_PER_CPU 500000
/* The metrics need only the highest sample of a whole minute. */
#define METRICS_SCAN_FACTOR 4

__u64 last_scan_time[SCAN_TIME_SLOTS] = {};

static __always_inline __u64 *last_scan_time_of(tg_addr tg) {
    return &last_scan_time[slot_of(tg) & (SCAN_TIME_SLOTS - 1)];
}

static __always_inline struct ts_scanned_queue *scanned_queue(struct scratch *scratch,
                                                              __u64 index) {
    barrier_var(index);
    return scratch && index < possible_cpus ? &scratch->queues[index] : 0;
}

/*
 * A task that has just been throttled is already off the queue, but is reported only when it leaves
 * the CPU. So it is counted here.
 */
static __always_inline __u32 count_runnable(cfs_rq_addr cfs_rq) {
    bool being_throttled = kernel_throttles_tasks() && curr_of(cfs_rq) &&
                           task_is_throttled(READ(rq, READ(cfs_rq, cfs_rq, rq), curr));
    return h_nr_runnable_of(cfs_rq) + being_throttled;
}

__noinline int scan_cfs_rq(__u32 cpu, __u32 context) {
    struct scratch *scratch = scratch_for(context);
    if (!scratch)
        return 0;
    struct ts_scan_record *record = &scratch->scan;
    bool with_usage = record->header.flags & TS_WITH_USAGE;
    cfs_rq_addr cfs_rq = cfs_rq_at(scratch->cfs_rq_array, cpu);
    if (!cfs_rq)
        return 0;
    __u32 runnable = count_runnable(cfs_rq);
    __s64 runtime_remaining = with_usage ? runtime_remaining_of(cfs_rq) : 0;
    if (with_usage && !runnable && runtime_remaining >= 0 && is_marked(scratch->first_mark + cpu)) {
        set_mark(scratch->first_mark + cpu, false);
        /* A thread that has just arrived may have found the mark still set. */
        runnable = count_runnable(cfs_rq);
    }
    struct ts_scanned_queue *queue = scanned_queue(scratch, record->queues);
    if (!queue || (!runnable && !with_usage))
        return 0;
    record->queues++;
    *queue = (struct ts_scanned_queue){.cpu = cpu, .runnable = runnable};
    if (with_usage) {
        record->debt += runtime_remaining < 0 ? -runtime_remaining : 0;
        queue->usage = READ(sched_entity, se_at(scratch->se_array, cfs_rq, cpu), sum_exec_runtime);
    }
    if (runnable || runtime_remaining < 0)
        set_mark(scratch->first_mark + cpu, true);
    if (runnable && (record->header.flags & TS_ANY_THROTTLED))
        request_switch_checks(runqueue(cpu));
    return 0;
}

__noinline int scan_eight_cpus(__u32 first, __u64 marks, __u32 context) {
    REPEAT (offset, 8) {
        if ((marks & 1) && first + offset < present_cpus)
            scan_cfs_rq(first + offset, context);
        if (!(marks >>= 8))
            break;
    }
    return 0;
}

/*
 * Other CPUs keep running during a scan, so a thread that migrates could be counted twice. Each
 * queue is therefore read again. The smaller of the two counts cannot be too high at a moment
 * between the two reads, and the scan gets that time.
 */
__noinline int rescan_cfs_rq(__u32 index, __u32 context) {
    struct scratch *scratch = scratch_for(context);
    struct ts_scanned_queue *queue = scanned_queue(scratch, index);
    if (!queue || !queue->runnable)
        return 0;
    cfs_rq_addr cfs_rq = cfs_rq_at(scratch->cfs_rq_array, queue->cpu);
    __u32 runnable = count_runnable(cfs_rq);
    /*
     * Tasks that were throttled after the first read were runnable then, and get their own records.
     */
    if (runnable < queue->runnable &&
        !(kernel_throttles_tasks() && READ(cfs_rq, cfs_rq, throttle_count)))
        queue->runnable = runnable;
    /* A classic kernel switches away right after a throttle, so a scan need not look deeper. */
    queue->running =
        queue->runnable &&
        (kernel_throttles_tasks() ? is_running(cfs_rq)
                                  : curr_of(cfs_rq) && !READ(cfs_rq, cfs_rq, throttle_count));
    return 0;
}

/* Returns the scan's time, so that related records can have the same time. */
__noinline __u64 send_runnable_scan(tg_addr tg, __u32 flags, __u32 context) {
    struct scratch *scratch = scratch_for(context);
    if (!scratch)
        return 0;
    struct ts_scan_record *record = &scratch->scan;
    *record = (struct ts_scan_record){
        .header = {.cgroup_id = cgroup_id_of(tg), .kind = TS_RUNNABLE_SCAN, .flags = flags},
        .start_time = bpf_ktime_get_ns()};
    if (has_throttled_cfs_rq(tg))
        record->header.flags |= TS_ANY_THROTTLED;
    scratch->se_array = flags & TS_WITH_USAGE ? se_array_of(tg) : 0;
    scratch->cfs_rq_array = READ(task_group, tg, cfs_rq);
    scratch->first_mark = first_mark_of(tg);

    __u64 first_mark = flags & TS_ALL_CPUS ? TS_CPU_MARK_BYTES : scratch->first_mark;
#pragma nounroll
    for (__u32 cpu = 0; cpu < possible_cpus; cpu += 8) {
        __u64 marks = eight_marks_at(first_mark + cpu);
        if (marks)
            scan_eight_cpus(cpu, marks, context);
    }
    record->header.time = bpf_ktime_get_ns();
    /* Another CPU may have done the first throttle, or the last unthrottle, during the scan. */
    record->header.flags = flags | (has_throttled_cfs_rq(tg) ? TS_ANY_THROTTLED : 0);
    struct ts_grant_counts *counts = flags & TS_WITH_USAGE ? grant_counts_of(tg) : 0;
    if (counts) {
        record->header.flags |= TS_WITH_GRANTS;
        record->grants = *counts;
        record->serial = serial_of(tg);
    }
    REPEAT (index, possible_cpus) {
        if (index >= record->queues)
            break;
        rescan_cfs_rq(index, context);
    }

    __u64 queues = record->queues;
    barrier_var(queues);
    if (queues <= possible_cpus)
        submit_quietly(&record->header, sizeof(*record) + queues * sizeof(struct ts_scanned_queue));
    return record->header.time;
}

/* Samples the runnable threads while no queue is throttled. Returns whether a scan was due. */
static __always_inline bool send_runnable_scan_if_due(tg_addr tg, __u64 now) {
    __u64 interval = (__u64)present_cpus * SCAN_INTERVAL_NS_PER_CPU;
    if (now < *last_scan_time_of(tg) + interval * (reports_threads ? 1 : METRICS_SCAN_FACTOR) ||
        has_throttled_cfs_rq(tg))
        return false;
    *last_scan_time_of(tg) = now;
    send_runnable_scan(tg, 0, IN_HOOK);
    return true;
}
