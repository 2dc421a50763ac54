/*
 * These hooks report the start and end of each throttle. throttle_cfs_rq and unthrottle_cfs_rq can
 * both return without acting, so only the state on exit shows what happened.
 */
#pragma once

#include "grants.h"
#include "throttled_tasks.h"

__noinline int send_throttle(tg_addr tg, cfs_rq_addr cfs_rq, __u32 cpu) {
    /*
     * Every change is reported from the group's first throttle on, so that throttle scans the
     * initial counts. Only a classic kernel has the hook with which a wake-up marks a CPU.
     */
    bool is_first = first_throttled_node(tg) == cfs_rq + OFFSET(cfs_rq, throttled_list);
    __u32 flags = kernel_throttles_tasks() ? TS_ALL_CPUS : 0;
    mark_cpu(tg, cpu);
    __u64 time = is_first ? send_runnable_scan(tg, flags, IN_HOOK) : bpf_ktime_get_ns();

    /* The queue must be reported when it becomes empty, even if it got no slice. */
    runqueue(cpu)->took_slice_mask |= mask_bit_of(cfs_rq);
    struct ts_queue_record record = queue_record(TS_THROTTLE, tg, cpu, time);
    read_runtime(&record, tg, cfs_rq);
    record.header.flags = TS_THROTTLED | (is_first ? TS_NO_OTHER_THROTTLED : 0);
    record.runnable = h_nr_runnable_of(cfs_rq);
    /* A queue that is throttled during an enqueue has not counted the new thread yet. */
    if (!kernel_throttles_tasks() && !curr_of(cfs_rq) && !h_nr_queued_of(cfs_rq) &&
        nr_queued_of(cfs_rq))
        record.runnable = 1;
    submit_quietly(&record.header, sizeof(record));
    if (!kernel_throttles_tasks()) {
        runqueue(cpu)->just_throttled = cfs_rq;
        runqueue(cpu)->runnable_at_throttle = record.runnable;
        runqueue(cpu)->runtime_at_throttle = record.runtime_remaining;
    }
    send_runnable_above(tg, cpu, time);
    if (!kernel_throttles_tasks())
        check_returns(se_of(tg, cfs_rq, cpu), cpu);
    return 0;
}

/* An unthrottle can throttle the same queue again, or the queue of an ancestor. */
static __always_inline void record_nested_throttle(struct call_state *call_state,
                                                   cfs_rq_addr cfs_rq) {
    if (!call_state->unthrottle.cfs_rq)
        return;
    call_state->unthrottle.nested_throttle = true;
    if (call_state->unthrottle.cfs_rq == cfs_rq)
        call_state->unthrottle.throttled_again = true;
}

static __always_inline int on_throttle_entry(cfs_rq_addr cfs_rq) {
    struct call_state *call_state = this_cpu_call_state();
    if (call_state)
        begin_slice_request(&call_state->throttle, cfs_rq);
    return 0;
}
ON_ENTRY(throttle_cfs_rq, on_throttle_entry)

/*
 * throttle_cfs_rq first asks the pool for more runtime. A unified kernel grants every slice in this
 * way.
 */
static __always_inline int on_throttle_exit(void) {
    struct call_state *call_state = this_cpu_call_state();
    if (!call_state || !call_state->throttle.cfs_rq)
        return 0;
    cfs_rq_addr cfs_rq = call_state->throttle.cfs_rq;
    __u64 now = bpf_ktime_get_ns();
    __u32 cpu = call_state->throttle.cpu;
    if (runqueue(cpu)->pending_slice.cfs_rq)
        finish_pending_slice(cpu);
    end_slice_request(&call_state->throttle, now);
    tg_addr tg = tg_of(cfs_rq);
    if (cfs_rq_throttled(cfs_rq)) {
        record_nested_throttle(call_state, cfs_rq);
        send_throttle(tg, cfs_rq, cpu);
    } else {
        send_runnable_scan_if_due(tg, now);
    }
    return 0;
}
ON_EXIT(throttle_cfs_rq, on_throttle_exit)

static __always_inline int on_unthrottle_entry(cfs_rq_addr cfs_rq) {
    struct call_state *call_state = this_cpu_call_state();
    if (!call_state)
        return 0;
    __u32 cpu = register_cpu_of(cfs_rq);
    if (runqueue(cpu)->pending_slice.cfs_rq)
        finish_pending_slice(cpu);
    tg_addr tg = tg_of(cfs_rq);
    runqueue(cpu)->just_throttled = 0;
    call_state->unthrottle.cfs_rq = cfs_rq;
    call_state->unthrottle.throttled_clock = READ(cfs_rq, cfs_rq, throttled_clock);
    call_state->unthrottle.throttled_again = call_state->unthrottle.nested_throttle = false;
    call_state->unthrottle.record = queue_record(TS_UNTHROTTLE, tg, cpu, bpf_ktime_get_ns());
    read_runtime(&call_state->unthrottle.record, tg, cfs_rq);
    return 0;
}
ON_ENTRY(unthrottle_cfs_rq, on_unthrottle_entry)

static __always_inline int on_unthrottle_exit(void) {
    struct call_state *call_state = this_cpu_call_state();
    if (!call_state || !call_state->unthrottle.cfs_rq)
        return 0;
    cfs_rq_addr cfs_rq = call_state->unthrottle.cfs_rq;
    call_state->unthrottle.cfs_rq = 0;

    struct ts_queue_record *record = &call_state->unthrottle.record;
    tg_addr tg = tg_of(cfs_rq);
    __u64 clock = READ(rq, READ(cfs_rq, cfs_rq, rq), clock);
    runqueue(record->header.cpu)->unthrottle_clock = clock;
    read_runnable(record, cfs_rq);
    mark_cpu_upwards(tg, record->header.cpu);
    record->exit_time = bpf_ktime_get_ns();
    /*
     * Since 6.18, the function returns early if threads that are still in the kernel have used up
     * the refill.
     */
    if (call_state->unthrottle.throttled_again || !(record->header.flags & TS_THROTTLED)) {
        record->header.flags |=
            TS_UNTHROTTLED | (has_throttled_cfs_rq(tg) ? 0 : TS_NO_OTHER_THROTTLED);
        /*
         * This is what the kernel adds to throttled_time. rq->clock is stale on entry, so it is
         * read on exit. A throttled_clock of 0 means that no thread waited.
         */
        if (call_state->unthrottle.throttled_clock)
            record->amount = clock - call_state->unthrottle.throttled_clock;
    }
    submit_quietly(&record->header, sizeof(*record));
    send_runnable_above(tg, record->header.cpu, record->header.time);
    /*
     * A thread that was only finishing its work in the kernel now counts as running. It may be in a
     * child group.
     */
    if (kernel_throttles_tasks() && curr_of(cfs_rq)) {
        task_addr task = READ(rq, READ(cfs_rq, cfs_rq, rq), curr);
        send_runnable_upwards(READ(task_struct, task, sched_task_group), tg, record->header.cpu,
                              record->header.time);
    }
    /*
     * The reader assumes that an unthrottle releases every thread. A nested throttle stops the
     * unthrottle early, and has reported counts that were only partly updated.
     */
    if (call_state->unthrottle.nested_throttle) {
        __u64 now = bpf_ktime_get_ns();
        send_runnable_upwards(tg, 0, record->header.cpu, now);
        send_throttled_tasks_under(cfs_rq, now);
    }
    return 0;
}
ON_EXIT(unthrottle_cfs_rq, on_unthrottle_exit)

/*
 * If throttle_cfs_rq or unthrottle_cfs_rq is inlined, the fallback hook is the callback that it
 * passes to walk_tg_tree_from. The kernel calls it for the group and for each descendant.
 */
static __always_inline int on_throttle_walk(tg_addr tg, __u64 rq) {
    __u32 cpu = READ(rq, rq, cpu);
    cfs_rq_addr cfs_rq = cfs_rq_of(tg, cpu);
    __u64 node = cfs_rq + OFFSET(cfs_rq, throttled_list);
    __u64 prev = READ(list_head, node, prev);
    bool listed = prev != node && next_in_list(prev) == node;
    if (!cfs_rq || !listed || cfs_rq_throttled(cfs_rq))
        return 0;
    finish_pending_slice(register_cpu_of(cfs_rq));
    return send_throttle(tg, cfs_rq, cpu);
}
ON_ENTRY2(tg_throttle_down, on_throttle_walk)

static __always_inline int on_unthrottle_walk(tg_addr tg, __u64 rq) {
    __u32 cpu = READ(rq, rq, cpu);
    cfs_rq_addr cfs_rq = cfs_rq_of(tg, cpu);
    if (!cfs_rq || !watched[slot_of(tg)] || cfs_rq_throttled(cfs_rq))
        return 0;
    struct ts_queue_record record = queue_record(TS_UNTHROTTLE, tg, cpu, bpf_ktime_get_ns());
    read_runtime(&record, tg, cfs_rq);
    mark_cpu_active(cpu);
    runqueue(cpu)->just_throttled = 0;
    runqueue(cpu)->unthrottle_clock = READ(rq, rq, clock);
    record.runnable = h_nr_runnable_of(cfs_rq);
    mark_cpu_upwards(tg, cpu);
    record.header.flags =
        TS_UNTHROTTLED | TS_FROM_FALLBACK | (has_throttled_cfs_rq(tg) ? 0 : TS_NO_OTHER_THROTTLED);
    record.amount = READ(task_group, tg, cfs_bandwidth.throttled_time);
    submit_quietly(&record.header, sizeof(record));
    return 0;
}
ON_ENTRY2(tg_unthrottle_up, on_unthrottle_walk)

/* Unplugging a CPU, or rebuilding the scheduler domains, sets runtime_remaining without a grant. */
static __always_inline int on_offline(__u64 rq) {
    struct ts_header record = {.cpu = READ(rq, rq, cpu), .kind = TS_OFFLINE};
    finish_pending_slice(record.cpu);
    record.time = bpf_ktime_get_ns();
    submit_quietly(&record, sizeof(record));
    return 0;
}
ON_ENTRY(rq_offline_fair, on_offline)
