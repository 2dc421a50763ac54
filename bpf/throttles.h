/* The start and end of each throttle. Entering either function proves nothing: the exit does. */
#pragma once

#include "grants.h"
#include "throttled_tasks.h"

__noinline int send_throttle(group_t group, queue_t queue, __u32 cpu) {
    /* From the first throttle on every change is reported, so that one takes the opening count. */
    bool alone = next_in_list(throttled_list_of(group)) == queue + OFFSET(cfs_rq, throttled_list);
    __u64 time = alone ? send_census(group, 0, IN_HOOK) : bpf_ktime_get_ns();

    struct ts_queue_record record = queue_record(TS_THROTTLE, group, cpu, time);
    read_ledger(&record, group, queue);
    record.header.flags = TS_THROTTLED | (alone ? TS_ALONE : 0);
    record.runnable = runnable_under(queue);
    /* Throttled in the middle of an enqueue, the queue has not counted the newcomer yet. */
    if (!kernel_parks_threads() && !current_on(queue) && !queued_under(queue) && entities_on(queue))
        record.runnable = 1;
    submit(&record.header, sizeof(record));
    send_occupancies(parent_of(group), 0, cpu, time);
    if (!kernel_parks_threads())
        check_returns(entity_of(group, queue, cpu), cpu);
    return 0;
}

/* Releasing threads can throttle the same queue again, or an ancestor's. */
static __always_inline void note_nesting(struct calls *calls, queue_t queue) {
    if (!calls->unthrottle.queue)
        return;
    calls->unthrottle.nested_throttle = true;
    if (calls->unthrottle.queue == queue)
        calls->unthrottle.throttled_again = true;
}

static __always_inline int on_throttle_entry(queue_t queue) {
    struct calls *calls = calls_here();
    if (!calls)
        return 0;
    calls->throttle.cpu = enter_runqueue(queue);
    settle_request(calls->throttle.cpu);
    calls->throttle.queue = queue;
    calls->throttle.balance = balance_of(queue);
    return 0;
}
ON_ENTRY(throttle_cfs_rq, on_throttle_entry)

/* The function first asks the pool for more. On unified kernels every slice is granted so. */
static __always_inline int on_throttle_exit(void) {
    struct calls *calls = calls_here();
    if (!calls || !calls->throttle.queue)
        return 0;
    queue_t queue = calls->throttle.queue;
    calls->throttle.queue = 0;

    __u64 now = bpf_ktime_get_ns();
    __u32 cpu = calls->throttle.cpu;
    settle_request(cpu);
    group_t group = group_of(queue);
    __s64 balance = balance_of(queue);
    if (balance > calls->throttle.balance)
        send_slice(queue, cpu, now, balance, balance - calls->throttle.balance,
                   charged_to(group, queue, cpu));
    if (is_throttled(queue)) {
        note_nesting(calls, queue);
        send_throttle(group, queue, cpu);
    } else {
        send_census_if_due(group, now);
    }
    return 0;
}
ON_EXIT(throttle_cfs_rq, on_throttle_exit)

static __always_inline int on_unthrottle_entry(queue_t queue) {
    struct calls *calls = calls_here();
    if (!calls)
        return 0;
    __u32 cpu = enter_runqueue(queue);
    settle_request(cpu);
    group_t group = group_of(queue);
    calls->unthrottle.queue = queue;
    calls->unthrottle.stamp = READ(cfs_rq, queue, throttled_clock);
    calls->unthrottle.throttled_again = calls->unthrottle.nested_throttle = false;
    calls->unthrottle.record = queue_record(TS_UNTHROTTLE, group, cpu, bpf_ktime_get_ns());
    read_ledger(&calls->unthrottle.record, group, queue);
    return 0;
}
ON_ENTRY(unthrottle_cfs_rq, on_unthrottle_entry)

static __always_inline int on_unthrottle_exit(void) {
    struct calls *calls = calls_here();
    if (!calls || !calls->unthrottle.queue)
        return 0;
    queue_t queue = calls->unthrottle.queue;
    calls->unthrottle.queue = 0;

    struct ts_queue_record *record = &calls->unthrottle.record;
    group_t group = group_of(queue);
    __u64 clock = READ(rq, READ(cfs_rq, queue, rq), clock);
    runqueue(record->header.cpu)->released = clock;
    read_occupancy(record, queue);
    record->ended = bpf_ktime_get_ns();
    /* From 6.18 the function gives up if threads still in the kernel have spent the refill. */
    if (calls->unthrottle.throttled_again || !(record->header.flags & TS_THROTTLED)) {
        record->header.flags |= TS_RELEASED | (is_throttled_somewhere(group) ? 0 : TS_ALONE);
        /* As the kernel adds it up. Its clock is stale on entry, and 0 means that nobody waited. */
        if (calls->unthrottle.stamp)
            record->amount = clock - calls->unthrottle.stamp;
    }
    submit(&record->header, sizeof(*record));
    send_occupancies(parent_of(group), 0, record->header.cpu, record->header.time);
    /* A thread that was finishing in the kernel, perhaps in a group below, now runs for good. */
    if (kernel_parks_threads() && current_on(queue)) {
        task_t task = READ(rq, READ(cfs_rq, queue, rq), curr);
        send_occupancies(READ(task_struct, task, sched_task_group), group, record->header.cpu,
                         record->header.time);
    }
    /*
     * The reader takes an unthrottle to release every thread. A throttle within it stops short, and
     * has reported counts that were half done.
     */
    if (calls->unthrottle.nested_throttle) {
        __u64 now = bpf_ktime_get_ns();
        send_occupancies(group, 0, record->header.cpu, now);
        send_all_parked_under(queue, now);
    }
    return 0;
}
ON_EXIT(unthrottle_cfs_rq, on_unthrottle_exit)

/*
 * Where those two are inlined, the callbacks that they pass to the tree walk do. Each is called for
 * the group and for everything below it.
 */
static __always_inline int on_throttle_walk(group_t group, __u64 rq) {
    __u32 cpu = READ(rq, rq, cpu);
    queue_t queue = queue_of(group, cpu);
    __u64 node = queue + OFFSET(cfs_rq, throttled_list);
    __u64 previous = READ(list_head, node, prev);
    bool listed = previous != node && next_in_list(previous) == node;
    if (!queue || !listed || is_throttled(queue))
        return 0;
    settle_request(enter_runqueue(queue));
    return send_throttle(group, queue, cpu);
}
ON_ENTRY2(tg_throttle_down, on_throttle_walk)

static __always_inline int on_unthrottle_walk(group_t group, __u64 rq) {
    __u32 cpu = READ(rq, rq, cpu);
    queue_t queue = queue_of(group, cpu);
    if (!queue || !watched[slot_of(group)] || is_throttled(queue))
        return 0;
    struct ts_queue_record record = queue_record(TS_UNTHROTTLE, group, cpu, bpf_ktime_get_ns());
    read_ledger(&record, group, queue);
    call_attention(cpu);
    runqueue(cpu)->released = READ(rq, rq, clock);
    record.runnable = runnable_under(queue);
    record.header.flags =
        TS_RELEASED | TS_INDIRECT | (is_throttled_somewhere(group) ? 0 : TS_ALONE);
    record.amount = READ(task_group, group, cfs_bandwidth.throttled_time);
    submit(&record.header, sizeof(record));
    return 0;
}
ON_ENTRY2(tg_unthrottle_up, on_unthrottle_walk)

/* Unplugging a CPU, or rebuilding the scheduler's domains, sets balances with no grant. */
static __always_inline int on_offline(__u64 rq) {
    struct ts_header record = {.cpu = READ(rq, rq, cpu), .kind = TS_OFFLINE};
    settle_request(record.cpu);
    record.time = bpf_ktime_get_ns();
    submit(&record, sizeof(record));
    return 0;
}
ON_ENTRY(rq_offline_fair, on_offline)
