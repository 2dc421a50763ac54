/*
 * These hooks report the slices that a queue takes from the pool, and the runtime that it returns.
 * Refills are seen in the records of throttles.h and periods.h.
 */
#pragma once

#include "hook.h"
#include "runnable_scan.h"

/* The addresses of queues are a power of two apart, so they are hashed. */
static __always_inline __u64 mask_bit_of(cfs_rq_addr cfs_rq) {
    return 1ULL << (cfs_rq * 0x9e3779b97f4a7c15ULL >> 58);
}

static __always_inline __u32 *pending_slice_count_at(__u64 offset_from_watched) {
    return &pending_slice_counts[(offset_from_watched >> 8) & (PENDING_SLICE_SLOTS - 1)];
}

/*
 * Returns whether the slice needs a record. A request that got nothing is followed by a throttle,
 * whose record has the same totals.
 */
static __always_inline bool note_slice(cfs_rq_addr cfs_rq, __u32 cpu, __s64 amount) {
    runqueue(cpu)->took_slice_mask |= mask_bit_of(cfs_rq);
    tg_addr tg = tg_of(cfs_rq);
    mark_cpu(tg, cpu);
    if (amount <= 0)
        return false;
    struct ts_grant_counts *counts = grant_counts_of(tg);
    if (counts)
        __sync_fetch_and_add(&counts->slices, 1);
    return !counts;
}

static __always_inline void send_slice(cfs_rq_addr cfs_rq, __u32 cpu, __u64 time, __s64 after,
                                       __s64 amount, __u64 charged) {
    struct ts_queue_record record = queue_record(TS_SLICE, tg_of(cfs_rq), cpu, time);
    record.runtime_remaining = after;
    record.charged = charged;
    record.amount = amount;
    submit_quietly(&record.header, sizeof(record));
}

/*
 * A slice's size cannot be predicted on entry: ticks are aligned across CPUs, so CPUs race for the
 * last runtime in the pool. An exit hook would slow down every charge. So the slice is saved as
 * pending. The next hook that runs under this run queue's lock reads its size and sends it, before
 * anything more is charged.
 */
__noinline int finish_pending_slice(__u32 cpu) {
    struct ts_pending_slice *pending_slice = &runqueue(cpu)->pending_slice;
    cfs_rq_addr cfs_rq = pending_slice->cfs_rq;
    if (!cfs_rq)
        return 0;
    __s64 after = runtime_remaining_of(cfs_rq);
    __s64 expected = pending_slice->runtime_remaining + pending_slice->pool;
    /* A write to the limit has reset runtime_remaining to 0 or 1, which erased the slice. */
    if ((__u64)after <= 1 && after != pending_slice->runtime_remaining)
        after = expected < slice_ns ? expected : slice_ns;
    if (expected > slice_ns || expected < TS_MIN_CFS_RQ_RUNTIME)
        expected = slice_ns;
    /* If the thread slept right after the charge, most of the slice has already been returned. */
    bool returned = after == TS_MIN_CFS_RQ_RUNTIME && expected > TS_MIN_CFS_RQ_RUNTIME &&
                    pending_slice->runtime_remaining + pending_slice->pool != TS_MIN_CFS_RQ_RUNTIME;
    __s64 filled = returned ? expected : after;
    __s64 amount = filled - pending_slice->runtime_remaining;
    bool needs_record = note_slice(cfs_rq, cpu, amount);
    if (needs_record)
        send_slice(cfs_rq, cpu, pending_slice->time, filled, amount, pending_slice->charged);
    if (needs_record && returned) {
        struct ts_queue_record record =
            queue_record(TS_RUNTIME, tg_of(cfs_rq), cpu, pending_slice->time);
        record.runtime_remaining = after;
        record.charged = pending_slice->charged;
        submit_quietly(&record.header, sizeof(record));
    }
    pending_slice->cfs_rq = 0;
    __sync_fetch_and_add(pending_slice_count_at(cfs_rq - watched_address), -1);
    return 0;
}

/*
 * A classic kernel dequeues a throttled group, searches for other work, and only then charges the
 * outgoing thread for the search. By then the group's sched_entity is off its queue, so its
 * sum_exec_runtime misses that charge.
 */
__noinline int send_late_charge(cfs_rq_addr cfs_rq, __u32 cpu, __s64 runtime_remaining,
                                __s64 charge, __u64 charged_until) {
    tg_addr tg = tg_of(cfs_rq);
    struct ts_queue_record record = queue_record(TS_LATE_CHARGE, tg, cpu, bpf_ktime_get_ns());
    record.runtime_remaining = runtime_remaining;
    __s64 lag = charged_until - READ(sched_entity, se_of(tg, cfs_rq, cpu), exec_start);
    /* At a second late charge, the lag includes the first one too. */
    record.amount = lag < charge ? lag : charge;
    submit_quietly(&record.header, sizeof(record));
    return 0;
}

/* Without a hook on each charge, the late charge is found at the switch that ends the search. */
__noinline int find_late_charge(task_addr prev, __u32 cpu) {
    cfs_rq_addr cfs_rq = runqueue(cpu)->just_throttled;
    __s64 runtime_remaining = runtime_remaining_of(cfs_rq);
    __s64 charge = runqueue(cpu)->runtime_at_throttle - runtime_remaining;
    if (charge <= 0)
        return 0;
    return send_late_charge(cfs_rq, cpu, runtime_remaining, charge,
                            READ(task_struct, prev, se.exec_start));
}

static __always_inline void read_pool(struct ts_pending_slice *pending_slice, tg_addr tg) {
    pending_slice->pool = READ(task_group, tg, cfs_bandwidth.runtime);
    pending_slice->time = bpf_ktime_get_ns();
}

/* `unaccounted` is the part of `charge` that cfs_rq->curr does not show yet. */
__noinline int on_charge(cfs_rq_addr cfs_rq, __u32 cpu, __s64 before, __u64 charge,
                         __u64 unaccounted) {
    register_cpu(cfs_rq, cpu);
    if (runqueue(cpu)->pending_slice.cfs_rq)
        finish_pending_slice(cpu);
    __s64 runtime_remaining = before - charge;
    if (runtime_remaining > 0)
        return 0;

    tg_addr tg = tg_of(cfs_rq);
    if (cfs_rq_throttled(cfs_rq)) {
        if (!kernel_throttles_tasks() && charge)
            send_late_charge(cfs_rq, cpu, runtime_remaining, charge,
                             READ(sched_entity, curr_of(cfs_rq), exec_start) + unaccounted);
        return 0;
    }
    struct ts_pending_slice *pending_slice = &runqueue(cpu)->pending_slice;
    pending_slice->runtime_remaining = runtime_remaining;
    if (!grant_counts_of(tg))
        pending_slice->charged = total_charged(tg, cfs_rq, cpu) + unaccounted;
    /* The pool is read as late as possible, so that no refill comes between this and the slice. */
    read_pool(pending_slice, tg);
    if (send_runnable_scan_if_due(tg, pending_slice->time))
        read_pool(pending_slice, tg);
    pending_slice->cfs_rq = cfs_rq;
    __sync_fetch_and_add(pending_slice_count_at(cfs_rq - watched_address), 1);
    return 0;
}

/*
 * Returns whether the charge needs no slice and no slice is pending, which is nearly always true.
 * This runs at every charge under a limit, about twice for each switch.
 */
static __always_inline bool is_uneventful_charge(__u64 offset_from_watched, __s64 runtime_remaining,
                                                 __s64 charge) {
    return runtime_remaining > charge && !*pending_slice_count_at(offset_from_watched);
}

SEC("fentry/__account_cfs_rq_runtime")
int BPF_PROG(fentry___account_cfs_rq_runtime, struct cfs_rq *cfs_rq, __s64 charge) {
    if (is_uneventful_charge(pointer_diff(cfs_rq, watched), cfs_rq->runtime_remaining, charge))
        return 0;
    return on_charge(address_of(cfs_rq), cfs_rq->rq->cpu, cfs_rq->runtime_remaining, charge, 0);
}

SEC("kprobe")
int BPF_KPROBE(kprobe___account_cfs_rq_runtime, cfs_rq_addr cfs_rq, __s64 charge) {
    __s64 runtime_remaining = runtime_remaining_of(cfs_rq);
    if (is_uneventful_charge(cfs_rq - watched_address, runtime_remaining, charge))
        return 0;
    return on_charge(cfs_rq, cpu_of(cfs_rq), runtime_remaining, charge, 0);
}

static __always_inline void begin_slice_request(struct slice_request *request, cfs_rq_addr cfs_rq) {
    request->cpu = register_cpu_of(cfs_rq);
    if (runqueue(request->cpu)->pending_slice.cfs_rq)
        finish_pending_slice(request->cpu);
    request->cfs_rq = cfs_rq;
    request->runtime_remaining = runtime_remaining_of(cfs_rq);
}

/* Sends the slice, if the request got one. */
static __always_inline void end_slice_request(struct slice_request *request, __u64 now) {
    cfs_rq_addr cfs_rq = request->cfs_rq;
    request->cfs_rq = 0;
    __s64 runtime_remaining = runtime_remaining_of(cfs_rq);
    __s64 amount = runtime_remaining - request->runtime_remaining;
    if (amount > 0 && note_slice(cfs_rq, request->cpu, amount))
        send_slice(cfs_rq, request->cpu, now, runtime_remaining, amount,
                   total_charged(tg_of(cfs_rq), cfs_rq, request->cpu));
}

/*
 * clang inlines __account_cfs_rq_runtime, but not the function with which it asks for a slice. That
 * one runs so rarely that it can have an exit hook.
 */
static __always_inline int on_assign_entry(cfs_rq_addr cfs_rq) {
    struct call_state *call_state = this_cpu_call_state();
    if (call_state)
        begin_slice_request(&call_state->assign, cfs_rq);
    return 0;
}
ON_ENTRY(assign_cfs_rq_runtime, on_assign_entry)

static __always_inline int on_assign_exit(void) {
    struct call_state *call_state = this_cpu_call_state();
    if (!call_state || !call_state->assign.cfs_rq)
        return 0;
    tg_addr tg = tg_of(call_state->assign.cfs_rq);
    __u64 now = bpf_ktime_get_ns();
    end_slice_request(&call_state->assign, now);
    send_runnable_scan_if_due(tg, now);
    return 0;
}
ON_EXIT(assign_cfs_rq_runtime, on_assign_exit)

/*
 * If both functions are inlined, their caller is the fallback hook. That slows down every thread on
 * the node.
 */
static __always_inline int on_update_curr(cfs_rq_addr cfs_rq) {
    if (!runtime_enabled(cfs_rq))
        return 0;
    se_addr current = curr_of(cfs_rq);
    if (!current)
        return 0;
    __s64 charge =
        READ(rq, READ(cfs_rq, cfs_rq, rq), clock_task) - READ(sched_entity, current, exec_start);
    return charge > 0
               ? on_charge(cfs_rq, cpu_of(cfs_rq), runtime_remaining_of(cfs_rq), charge, charge)
               : 0;
}
ON_ENTRY(update_curr, on_update_curr)

/*
 * A thread whose dequeue is delayed keeps the queue from becoming empty, and no hook fires when it
 * finally leaves. So the queue is checked again at each switch.
 */
static __always_inline void track_delayed_dequeue(cfs_rq_addr cfs_rq, __u32 cpu) {
    struct ts_runqueue *state = runqueue(cpu);
    __u64 *free_slot = 0;
#pragma unroll
    for (int i = 0; i < TS_DELAYED_DEQUEUE_SLOTS; i++) {
        if (state->delayed_dequeue_queues[i] == cfs_rq)
            return;
        if (!state->delayed_dequeue_queues[i])
            free_slot = &state->delayed_dequeue_queues[i];
    }
    if (!free_slot)
        return; /* The queue's next record will show the return, but late. */
    *free_slot = cfs_rq;
    state->delayed_dequeue_count++;
    mark_cpu_active(cpu);
}

/*
 * Reports a queue that has become empty and may have returned runtime. A return leaves exactly
 * TS_MIN_CFS_RQ_RUNTIME, but the queue can hold less by now: a change to the affinity or priority
 * of its only thread dequeues that thread for an instant, which causes a return and no switch.
 * Returns whether a return is still to come.
 */
__noinline int check_return(cfs_rq_addr cfs_rq, __u32 cpu) {
    if (!runtime_enabled(cfs_rq))
        return false;
    __s64 runtime_remaining = runtime_remaining_of(cfs_rq);
    if (runtime_remaining != TS_MIN_CFS_RQ_RUNTIME && h_nr_runnable_of(cfs_rq) > 0)
        return false;
    if (runtime_remaining > TS_MIN_CFS_RQ_RUNTIME)
        return kernel_delays_dequeues() && nr_queued_of(cfs_rq) > 0;
    struct ts_runqueue *state = runqueue(cpu);
    bool throttled = cfs_rq_throttled(cfs_rq);
    bool returned = runtime_remaining == TS_MIN_CFS_RQ_RUNTIME;
    bool took_slice = state->took_slice_mask & mask_bit_of(cfs_rq);
    struct ts_grant_counts *counts = throttled ? 0 : grant_counts_of(tg_of(cfs_rq));
    if (counts && returned && took_slice)
        __sync_fetch_and_add(&counts->returns, 1);
    else if (!counts && (returned || took_slice))
        send_runtime(cfs_rq, cpu, bpf_ktime_get_ns());
    /*
     * A throttled queue keeps its bit, because the reader must see what is still charged before the
     * refill. Each task is charged a little as it is throttled. A classic kernel can charge the
     * group's sched_entity while a thread exits.
     */
    if (!throttled)
        state->took_slice_mask &= ~mask_bit_of(cfs_rq);
    return false;
}

__noinline se_addr check_return_above(se_addr se, __u32 cpu) {
    se_addr parent = READ(sched_entity, se, parent);
    cfs_rq_addr cfs_rq = parent ? READ(sched_entity, se, cfs_rq) : 0;
    if (parent && check_return(cfs_rq, cpu))
        track_delayed_dequeue(cfs_rq, cpu);
    return parent;
}

/*
 * Call this after a thread or a group has left its queue. That queue and its ancestors may now be
 * empty.
 */
__noinline int check_returns(se_addr se, __u32 cpu) {
#pragma nounroll
    for (int depth = 0; depth < TS_MAX_DEPTH && se; depth++)
        se = check_return_above(se, cpu);
    return 0;
}

__noinline int check_delayed_dequeues(__u32 cpu) {
    struct ts_runqueue *state = runqueue(cpu);
#pragma unroll
    for (int i = 0; i < TS_DELAYED_DEQUEUE_SLOTS; i++) {
        if (state->delayed_dequeue_queues[i] &&
            !check_return(state->delayed_dequeue_queues[i], cpu)) {
            state->delayed_dequeue_queues[i] = 0;
            state->delayed_dequeue_count--;
        }
    }
    return 0;
}
