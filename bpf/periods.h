/* The pool's side: firings of the period and slack timers, and writes to the limit. */
#pragma once

#include "hook.h"
#include "runnable_scan.h"
#include "thread_usage.h"

static __always_inline void read_counters(struct ts_counters *counters, group_t group) {
    counters->throttled_time = READ(task_group, group, cfs_bandwidth.throttled_time);
    counters->periods = READ(task_group, group, cfs_bandwidth.nr_periods);
    counters->throttled_periods = READ(task_group, group, cfs_bandwidth.nr_throttled);
}

static __always_inline void read_limit(struct ts_bandwidth_record *record, group_t group) {
    record->quota = READ(task_group, group, cfs_bandwidth.quota);
    record->period = READ(task_group, group, cfs_bandwidth.period);
    record->burst = burst_of(group);
    bool active = READ_NARROW(task_group, group, cfs_bandwidth.period_active);
    record->header.flags = active ? TS_TIMER_ACTIVE : 0;
}

static __always_inline void read_bandwidth(struct ts_bandwidth_record *record, enum ts_kind kind,
                                           group_t group) {
    record->header = (struct ts_header){.group = id_of(group), .kind = kind};
    record->address = group;
    read_limit(record, group);
    read_counters(&record->before, group);
    record->after = record->before;
    /* Last, since other CPUs go on taking slices from the old pool until the refill. */
    record->pool = READ(task_group, group, cfs_bandwidth.runtime);
    record->header.time = bpf_ktime_get_ns();
}

/* The pool is handed out again before any hook could see it full, so its size is worked out. */
static __always_inline void apply_refill(struct ts_bandwidth_record *record) {
    __u64 banked = record->pool < record->burst ? record->pool : record->burst;
    record->pool = record->quota == TS_NO_QUOTA ? 0 : record->quota + banked;
}

/* A refill that is too small to release its queue calls nothing. */
__noinline __u64 report_if_in_debt(__u64 node) {
    queue_t queue = node - OFFSET(cfs_rq, throttled_list);
    group_t group = group_of(queue);
    struct ts_queue_record record = queue_record(TS_BALANCE, group, cpu_of(queue), 0);
    read_ledger(&record, group, queue);
    record.header.time = bpf_ktime_get_ns();
    record.header.flags = TS_OFFERED;
    /* Its CPU goes on meanwhile, so the reading holds only if the balance has stood still. */
    if (record.balance <= 0 && is_throttled(queue) && balance_of(queue) == record.balance) {
        submit(&record.header, sizeof(record));
        return 0; /* debts are paid in list order, so those behind it got nothing */
    }
    return next_in_list(node);
}

__noinline int report_partial_refill(group_t group) {
    __u64 head = throttled_list_of(group);
    __u64 node = next_in_list(head);
#pragma nounroll
    for (__u32 i = 0; i < possible_cpus && node && node != head; i++)
        node = report_if_in_debt(node);
    return 0;
}

static __always_inline int on_period_entry(__u64 timer) {
    struct calls *calls = calls_here();
    if (!calls)
        return 0;
    group_t group = timer - OFFSET(task_group, cfs_bandwidth.period_timer);
    send_census(group, TS_WITH_USAGE, IN_HOOK);
    send_running_threads(group, IN_HOOK);
    calls->period.group = group;
    read_bandwidth(&calls->period.record, TS_PERIOD, group);
    apply_refill(&calls->period.record);
    return 0;
}
ON_ENTRY(sched_cfs_period_timer, on_period_entry)

static __always_inline int on_period_exit(void) {
    struct calls *calls = calls_here();
    if (!calls || !calls->period.group)
        return 0;
    group_t group = calls->period.group;
    calls->period.group = 0;

    struct ts_bandwidth_record *record = &calls->period.record;
    read_counters(&record->after, group);
    /* Under overload the timer doubles quota and period by itself. */
    read_limit(record, group);
    submit(&record->header, sizeof(*record));
    return report_partial_refill(group);
}
ON_EXIT(sched_cfs_period_timer, on_period_exit)

static __always_inline int on_slack_entry(__u64 timer) {
    struct calls *calls = calls_here();
    if (calls)
        calls->slack = timer - OFFSET(task_group, cfs_bandwidth.slack_timer);
    return 0;
}
ON_ENTRY(sched_cfs_slack_timer, on_slack_entry)

static __always_inline int on_slack_exit(void) {
    struct calls *calls = calls_here();
    if (!calls || !calls->slack)
        return 0;
    group_t group = calls->slack;
    calls->slack = 0;
    return report_partial_refill(group);
}
ON_EXIT(sched_cfs_slack_timer, on_slack_exit)

/*
 * The limit's setter changes its name and units between kernels. But each accepted write calls
 * this function, from another file, with the new values in place and the pool's lock held.
 */
static __always_inline int on_refill(__u64 bandwidth) {
    group_t group = bandwidth - OFFSET(task_group, cfs_bandwidth);
    struct calls *calls = calls_here();
    if (!calls || calls->period.group == group)
        return 0;
    if (is_limited(group))
        watch_all_under(group);
    else if (!watched[slot_of(group)])
        return 0;

    send_path(group, bpf_ktime_get_ns(), IN_HOOK);
    send_census(group, TS_WITH_USAGE, IN_HOOK);
    struct ts_bandwidth_record record;
    read_bandwidth(&record, TS_LIMIT, group);
    apply_refill(&record);
    record.header.flags = is_limited(group) ? TS_TIMER_ACTIVE : 0;
    submit(&record.header, sizeof(record));
    return 0;
}
ON_ENTRY(__refill_cfs_bandwidth_runtime, on_refill)
