/* Slices and returns. Refills show in the records of throttles.h and periods.h. */
#pragma once

#include "hook.h"
#include "runnable_scan.h"

/* Queues are spaced by powers of two, so their addresses are mixed. */
static __always_inline __u64 mask_bit_of(cfs_rq_addr cfs_rq) {
    return 1ULL << (cfs_rq * 0x9e3779b97f4a7c15ULL >> 58);
}

static __always_inline __u32 *pending_slice_count_at(__u64 offset_from_watched) {
    return &pending_slice_counts[(offset_from_watched >> 8) & (PENDING_SLICE_SLOTS - 1)];
}

static __always_inline void send_slice(cfs_rq_addr cfs_rq, __u32 cpu, __u64 time, __s64 after,
                                       __s64 amount, __u64 charged) {
    runqueue(cpu)->took_slice_mask |= mask_bit_of(cfs_rq);
    struct ts_queue_record record = queue_record(TS_SLICE, tg_of(cfs_rq), cpu, time);
    record.runtime_remaining = after;
    record.charged = charged;
    record.amount = amount;
    submit(&record.header, sizeof(record));
}

/*
 * A slice's size cannot be foretold on entry: ticks are aligned across CPUs, so they race for the
 * end of the pool. An exit hook would tax every charge. So the request is noted, and settled by
 * the next hook that runs under this run queue's lock, before anything more is charged.
 */
__noinline int finish_pending_slice(__u32 cpu) {
    struct ts_pending_slice *pending_slice = &runqueue(cpu)->pending_slice;
    cfs_rq_addr cfs_rq = pending_slice->cfs_rq;
    if (!cfs_rq)
        return 0;
    __s64 after = runtime_remaining_of(cfs_rq);
    __s64 expected = pending_slice->runtime_remaining + pending_slice->pool;
    /* A write to the limit has reset the balance, to 0 or 1, and wiped the slice out. */
    if ((__u64)after <= 1 && after != pending_slice->runtime_remaining)
        after = expected < slice_ns ? expected : slice_ns;
    if (expected > slice_ns || expected < TS_MIN_CFS_RQ_RUNTIME)
        expected = slice_ns;
    /* The charge may have been a sleeping thread's last, and most of the slice has gone back. */
    bool returned = after == TS_MIN_CFS_RQ_RUNTIME && expected > TS_MIN_CFS_RQ_RUNTIME &&
                    pending_slice->runtime_remaining + pending_slice->pool != TS_MIN_CFS_RQ_RUNTIME;
    __s64 filled = returned ? expected : after;
    send_slice(cfs_rq, cpu, pending_slice->time, filled, filled - pending_slice->runtime_remaining,
               pending_slice->charged);
    if (returned) {
        struct ts_queue_record record =
            queue_record(TS_RUNTIME, tg_of(cfs_rq), cpu, pending_slice->time);
        record.runtime_remaining = after;
        record.charged = pending_slice->charged;
        submit(&record.header, sizeof(record));
    }
    pending_slice->cfs_rq = 0;
    __sync_fetch_and_add(pending_slice_count_at(cfs_rq - watched_address), -1);
    return 0;
}

/*
 * A classic kernel dequeues a throttled group, looks for other work, and only then charges the
 * outgoing thread for the search. The group's entity is off its queue by then, and misses that.
 */
__noinline int send_late_charge(cfs_rq_addr cfs_rq, __u32 cpu, __s64 runtime_remaining,
                                __s64 charge, __u64 unaccounted) {
    tg_addr tg = tg_of(cfs_rq);
    struct ts_queue_record record = queue_record(TS_LATE_CHARGE, tg, cpu, bpf_ktime_get_ns());
    record.runtime_remaining = runtime_remaining;
    __s64 lag = READ(sched_entity, curr_of(cfs_rq), exec_start) + unaccounted -
                READ(sched_entity, se_of(tg, cfs_rq, cpu), exec_start);
    /* A second late charge finds the entity behind by the first as well. */
    record.amount = lag < charge ? lag : charge;
    submit(&record.header, sizeof(record));
    return 0;
}

static __always_inline void read_pool(struct ts_pending_slice *pending_slice, tg_addr tg) {
    pending_slice->pool = READ(task_group, tg, cfs_bandwidth.runtime);
    pending_slice->time = bpf_ktime_get_ns();
}

/* `uncounted` is the part of `charge` that the queue's current entity does not show yet. */
__noinline int on_charge(cfs_rq_addr cfs_rq, __u32 cpu, __s64 before, __u64 charge,
                         __u64 unaccounted) {
    register_cpu(cfs_rq, cpu);
    finish_pending_slice(cpu);
    __s64 runtime_remaining = before - charge;
    if (runtime_remaining > 0)
        return 0;

    tg_addr tg = tg_of(cfs_rq);
    if (cfs_rq_throttled(cfs_rq)) {
        if (!kernel_throttles_tasks() && charge)
            send_late_charge(cfs_rq, cpu, runtime_remaining, charge, unaccounted);
        return 0;
    }
    struct ts_pending_slice *pending_slice = &runqueue(cpu)->pending_slice;
    pending_slice->runtime_remaining = runtime_remaining;
    pending_slice->charged = total_charged(tg, cfs_rq, cpu) + unaccounted;
    /* As late as can be, to fall on the same side of a refill as the slice itself. */
    read_pool(pending_slice, tg);
    if (send_runnable_scan_if_due(tg, pending_slice->time))
        read_pool(pending_slice, tg);
    pending_slice->cfs_rq = cfs_rq;
    __sync_fetch_and_add(pending_slice_count_at(cfs_rq - watched_address), 1);
    return 0;
}

/* This runs at every charge under a limit, about twice per switch, and nearly always holds. */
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

/* Where that function is inlined, its caller does, at a cost to every thread on the node. */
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

/* A delayed sleeper keeps the queue from emptying, and leaves later with no hook of its own. */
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
        return; /* the queue's next record shows the return, late */
    *free_slot = cfs_rq;
    state->delayed_dequeue_count++;
    mark_cpu_active(cpu);
}

/*
 * Reports a queue that has emptied and may have returned runtime, which leaves it exactly
 * TS_KEPT_NS. It can hold less by now: changing a lone thread's affinity or priority takes it off
 * the queue for an instant, with a return and no switch. Returns whether one is still to come.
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
    if (runtime_remaining == TS_MIN_CFS_RQ_RUNTIME ||
        (state->took_slice_mask & mask_bit_of(cfs_rq)))
        send_runtime(cfs_rq, cpu, bpf_ktime_get_ns());
    /* Each thread that comes to be parked is charged a little, which is no part of the refill. */
    if (!kernel_throttles_tasks() || !cfs_rq_throttled(cfs_rq))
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

/* After a thread or a group has left its queue, which may have emptied that and those above. */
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
