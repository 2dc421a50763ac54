/*
 * These hooks report what happens to the pool: the period timer, the slack timer, and writes to the
 * limit.
 */
#pragma once

#include "hook.h"
#include "runnable_scan.h"
#include "thread_usage.h"
#include "watch.h"

static __always_inline void read_counters(struct ts_counters *counters, tg_addr tg) {
    counters->throttled_time = READ(task_group, tg, cfs_bandwidth.throttled_time);
    counters->nr_periods = READ(task_group, tg, cfs_bandwidth.nr_periods);
    counters->nr_throttled = READ(task_group, tg, cfs_bandwidth.nr_throttled);
}

static __always_inline void read_limit(struct ts_bandwidth_record *record, tg_addr tg) {
    record->quota = READ(task_group, tg, cfs_bandwidth.quota);
    record->period = READ(task_group, tg, cfs_bandwidth.period);
    record->burst = burst_of(tg);
    bool active = READ_NARROW(task_group, tg, cfs_bandwidth.period_active);
    record->header.flags = active ? TS_TIMER_ACTIVE : 0;
}

static __always_inline void read_bandwidth(struct ts_bandwidth_record *record, enum ts_kind kind,
                                           tg_addr tg) {
    record->header = (struct ts_header){.cgroup_id = cgroup_id_of(tg), .kind = kind};
    record->address = tg;
    read_limit(record, tg);
    read_counters(&record->before, tg);
    record->after = record->before;
    /* The pool is read last, because other CPUs keep taking slices from it until the refill. */
    record->pool = READ(task_group, tg, cfs_bandwidth.runtime);
    record->header.time = bpf_ktime_get_ns();
}

/* The kernel distributes the refilled pool before any hook can see it, so its size is computed. */
static __always_inline void apply_refill(struct ts_bandwidth_record *record) {
    __u64 carried_over = record->pool < record->burst ? record->pool : record->burst;
    record->pool = record->quota == TS_RUNTIME_INF ? 0 : record->quota + carried_over;
}

/* A refill that is too small to unthrottle its queue calls no function that can be hooked. */
__noinline __u64 send_if_in_debt(__u64 node) {
    cfs_rq_addr cfs_rq = node - OFFSET(cfs_rq, throttled_list);
    if (runtime_remaining_of(cfs_rq) > 0)
        return next_in_list(node);
    tg_addr tg = tg_of(cfs_rq);
    struct ts_queue_record record = queue_record(TS_RUNTIME, tg, cpu_of(cfs_rq), 0);
    read_runtime(&record, tg, cfs_rq);
    record.header.time = bpf_ktime_get_ns();
    record.header.flags = TS_AFTER_DISTRIBUTION;
    /*
     * The queue's CPU keeps running, so the values are valid only if runtime_remaining has not
     * changed.
     */
    if (record.runtime_remaining <= 0 && cfs_rq_throttled(cfs_rq) &&
        runtime_remaining_of(cfs_rq) == record.runtime_remaining) {
        submit(&record.header, sizeof(record));
        /* The kernel refills queues in list order, so the later queues got nothing. */
        return 0;
    }
    return next_in_list(node);
}

__noinline int send_partial_refill(tg_addr tg) {
    __u64 head = throttled_list_of(tg);
    __u64 node = first_throttled_node(tg);
#pragma nounroll
    for (__u32 i = 0; i < possible_cpus && node && node != head; i++)
        node = send_if_in_debt(node);
    return 0;
}

static __always_inline int on_period_entry(__u64 timer) {
    struct call_state *call_state = this_cpu_call_state();
    if (!call_state)
        return 0;
    tg_addr tg = timer - OFFSET(task_group, cfs_bandwidth.period_timer);
    send_runnable_scan(tg, TS_WITH_USAGE, IN_PERIOD_TIMER);
    send_running_threads(IN_PERIOD_TIMER);
    call_state->period.tg = tg;
    read_bandwidth(&call_state->period.record, TS_PERIOD, tg);
    apply_refill(&call_state->period.record);
    return 0;
}
ON_ENTRY(sched_cfs_period_timer, on_period_entry)

static __always_inline int on_period_exit(void) {
    struct call_state *call_state = this_cpu_call_state();
    if (!call_state || !call_state->period.tg)
        return 0;
    tg_addr tg = call_state->period.tg;
    call_state->period.tg = 0;

    struct ts_bandwidth_record *record = &call_state->period.record;
    read_counters(&record->after, tg);
    /* Under overload, the timer itself doubles the quota and the period. */
    read_limit(record, tg);
    submit(&record->header, sizeof(*record));
    return send_partial_refill(tg);
}
ON_EXIT(sched_cfs_period_timer, on_period_exit)

static __always_inline int on_slack_entry(__u64 timer) {
    struct call_state *call_state = this_cpu_call_state();
    if (call_state)
        call_state->slack = timer - OFFSET(task_group, cfs_bandwidth.slack_timer);
    return 0;
}
ON_ENTRY(sched_cfs_slack_timer, on_slack_entry)

static __always_inline int on_slack_exit(void) {
    struct call_state *call_state = this_cpu_call_state();
    if (!call_state || !call_state->slack)
        return 0;
    tg_addr tg = call_state->slack;
    call_state->slack = 0;
    return send_partial_refill(tg);
}
ON_EXIT(sched_cfs_slack_timer, on_slack_exit)

/*
 * The function that sets a limit has different names and units in different kernels. But every
 * accepted write calls __refill_cfs_bandwidth_runtime from another source file, with the new values
 * in place and cfs_b->lock held.
 */
static __always_inline int on_refill(__u64 cfs_b) {
    tg_addr tg = cfs_b - OFFSET(task_group, cfs_bandwidth);
    struct call_state *call_state = this_cpu_call_state();
    if (!call_state || call_state->period.tg == tg)
        return 0;
    if (is_limited(tg))
        watch_newly_limited(tg);
    else if (watched[slot_of(tg)])
        *subtree_slot_of(tg) = 0;
    else
        return 0;

    send_path(tg, bpf_ktime_get_ns(), IN_HOOK);
    send_runnable_scan(tg, TS_WITH_USAGE | TS_ALL_CPUS, IN_HOOK);
    struct ts_bandwidth_record record;
    read_bandwidth(&record, TS_LIMIT, tg);
    apply_refill(&record);
    record.header.flags = is_limited(tg) ? TS_TIMER_ACTIVE : 0;
    submit(&record.header, sizeof(record));
    return 0;
}
ON_ENTRY(__refill_cfs_bandwidth_runtime, on_refill)
