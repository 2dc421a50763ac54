/* Slices and returns. Refills show in the records of throttles.h and periods.h. */
#pragma once

#include "hook.h"
#include "runnable_scan.h"

/* Queues are spaced by powers of two, so their addresses are mixed. */
static __always_inline __u64 bit_for(queue_t queue) {
    return 1ULL << (queue * 0x9e3779b97f4a7c15ULL >> 58);
}

static __always_inline __u32 *requests_at(__u64 distance_from_watched) {
    return &requests[(distance_from_watched >> 8) & (REQUEST_SLOTS - 1)];
}

static __always_inline void send_slice(queue_t queue, __u32 cpu, __u64 time, __s64 after,
                                       __s64 amount, __u64 charged) {
    runqueue(cpu)->sliced |= bit_for(queue);
    struct ts_queue_record record = queue_record(TS_SLICE, group_of(queue), cpu, time);
    record.balance = after;
    record.charged = charged;
    record.amount = amount;
    submit(&record.header, sizeof(record));
}

/*
 * A slice's size cannot be foretold on entry: ticks are aligned across CPUs, so they race for the
 * end of the pool. An exit hook would tax every charge. So the request is noted, and settled by
 * the next hook that runs under this run queue's lock, before anything more is charged.
 */
__noinline int settle_request(__u32 cpu) {
    struct ts_request *request = &runqueue(cpu)->request;
    queue_t queue = request->queue;
    if (!queue)
        return 0;
    __s64 after = balance_of(queue);
    __s64 expected = request->balance + request->pool;
    /* A write to the limit has reset the balance, to 0 or 1, and wiped the slice out. */
    if ((__u64)after <= 1 && after != request->balance)
        after = expected < slice_ns ? expected : slice_ns;
    if (expected > slice_ns || expected < TS_KEPT_NS)
        expected = slice_ns;
    /* The charge may have been a sleeping thread's last, and most of the slice has gone back. */
    bool returned = after == TS_KEPT_NS && expected > TS_KEPT_NS &&
                    request->balance + request->pool != TS_KEPT_NS;
    __s64 filled = returned ? expected : after;
    send_slice(queue, cpu, request->time, filled, filled - request->balance, request->charged);
    if (returned) {
        struct ts_queue_record record =
            queue_record(TS_BALANCE, group_of(queue), cpu, request->time);
        record.balance = after;
        record.charged = request->charged;
        submit(&record.header, sizeof(record));
    }
    request->queue = 0;
    __sync_fetch_and_add(requests_at(queue - watched_address), -1);
    return 0;
}

/*
 * A classic kernel dequeues a throttled group, looks for other work, and only then charges the
 * outgoing thread for the search. The group's entity is off its queue by then, and misses that.
 */
__noinline int send_late_charge(queue_t queue, __u32 cpu, __s64 balance, __s64 charge,
                                __u64 uncounted) {
    group_t group = group_of(queue);
    struct ts_queue_record record = queue_record(TS_LATE_CHARGE, group, cpu, bpf_ktime_get_ns());
    record.balance = balance;
    __s64 behind = READ(sched_entity, current_on(queue), exec_start) + uncounted -
                   READ(sched_entity, entity_of(group, queue, cpu), exec_start);
    /* A second late charge finds the entity behind by the first as well. */
    record.amount = behind < charge ? behind : charge;
    submit(&record.header, sizeof(record));
    return 0;
}

static __always_inline void read_pool(struct ts_request *request, group_t group) {
    request->pool = READ(task_group, group, cfs_bandwidth.runtime);
    request->time = bpf_ktime_get_ns();
}

/* `uncounted` is the part of `charge` that the queue's current entity does not show yet. */
__noinline int on_charge(queue_t queue, __u32 cpu, __s64 before, __u64 charge, __u64 uncounted) {
    enter_cpu(queue, cpu);
    settle_request(cpu);
    __s64 balance = before - charge;
    if (balance > 0)
        return 0;

    group_t group = group_of(queue);
    if (is_throttled(queue)) {
        if (!kernel_parks_threads() && charge)
            send_late_charge(queue, cpu, balance, charge, uncounted);
        return 0;
    }
    struct ts_request *request = &runqueue(cpu)->request;
    request->balance = balance;
    request->charged = charged_to(group, queue, cpu) + uncounted;
    /* As late as can be, to fall on the same side of a refill as the slice itself. */
    read_pool(request, group);
    if (send_census_if_due(group, request->time))
        read_pool(request, group);
    request->queue = queue;
    __sync_fetch_and_add(requests_at(queue - watched_address), 1);
    return 0;
}

/* This runs at every charge under a limit, about twice per switch, and nearly always holds. */
static __always_inline bool is_plain_charge(__u64 distance_from_watched, __s64 balance,
                                            __s64 charge) {
    return balance > charge && !*requests_at(distance_from_watched);
}

SEC("fentry/__account_cfs_rq_runtime")
int fentry___account_cfs_rq_runtime(__u64 *arguments) {
    struct cfs_rq *queue = (struct cfs_rq *)arguments[0];
    __s64 charge = arguments[1];
    if (is_plain_charge(distance(queue, watched), queue->runtime_remaining, charge))
        return 0;
    return on_charge(address_of(queue), queue->rq->cpu, queue->runtime_remaining, charge, 0);
}

SEC("kprobe")
int kprobe___account_cfs_rq_runtime(struct registers *registers) {
    queue_t queue = registers->first;
    __s64 charge = registers->second;
    __s64 balance = balance_of(queue);
    if (is_plain_charge(queue - watched_address, balance, charge))
        return 0;
    return on_charge(queue, cpu_of(queue), balance, charge, 0);
}

/* Where that function is inlined, its caller does, at a cost to every thread on the node. */
static __always_inline int on_update_curr(queue_t queue) {
    if (!is_enforced(queue))
        return 0;
    entity_t current = current_on(queue);
    if (!current)
        return 0;
    __s64 charge =
        READ(rq, READ(cfs_rq, queue, rq), clock_task) - READ(sched_entity, current, exec_start);
    return charge > 0 ? on_charge(queue, cpu_of(queue), balance_of(queue), charge, charge) : 0;
}
ON_ENTRY(update_curr, on_update_curr)

/* A delayed sleeper keeps the queue from emptying, and leaves later with no hook of its own. */
static __always_inline void await_return(queue_t queue, __u32 cpu) {
    struct ts_runqueue *state = runqueue(cpu);
    __u64 *vacancy = 0;
#pragma unroll
    for (int i = 0; i < TS_LINGER_SLOTS; i++) {
        if (state->lingering[i] == queue)
            return;
        if (!state->lingering[i])
            vacancy = &state->lingering[i];
    }
    if (!vacancy)
        return; /* the queue's next record shows the return, late */
    *vacancy = queue;
    state->lingerers++;
    call_attention(cpu);
}

/*
 * Reports a queue that has emptied and may have returned runtime, which leaves it exactly
 * TS_KEPT_NS. It can hold less by now: changing a lone thread's affinity or priority takes it off
 * the queue for an instant, with a return and no switch. Returns whether one is still to come.
 */
__noinline int check_return(queue_t queue, __u32 cpu) {
    if (!is_enforced(queue))
        return false;
    __s64 balance = balance_of(queue);
    if (balance != TS_KEPT_NS && runnable_under(queue) > 0)
        return false;
    if (balance > TS_KEPT_NS)
        return kernel_delays_dequeues() && entities_on(queue) > 0;
    struct ts_runqueue *state = runqueue(cpu);
    if (balance == TS_KEPT_NS || (state->sliced & bit_for(queue)))
        send_balance(queue, cpu, bpf_ktime_get_ns());
    /* Each thread that comes to be parked is charged a little, which is no part of the refill. */
    if (!kernel_parks_threads() || !is_throttled(queue))
        state->sliced &= ~bit_for(queue);
    return false;
}

__noinline entity_t check_return_above(entity_t entity, __u32 cpu) {
    entity_t parent = READ(sched_entity, entity, parent);
    queue_t queue = parent ? READ(sched_entity, entity, cfs_rq) : 0;
    if (parent && check_return(queue, cpu))
        await_return(queue, cpu);
    return parent;
}

/* After a thread or a group has left its queue, which may have emptied that and those above. */
__noinline int check_returns(entity_t entity, __u32 cpu) {
#pragma nounroll
    for (int depth = 0; depth < TS_MAX_DEPTH && entity; depth++)
        entity = check_return_above(entity, cpu);
    return 0;
}

__noinline int check_lingering(__u32 cpu) {
    struct ts_runqueue *state = runqueue(cpu);
#pragma unroll
    for (int i = 0; i < TS_LINGER_SLOTS; i++) {
        if (state->lingering[i] && !check_return(state->lingering[i], cpu)) {
            state->lingering[i] = 0;
            state->lingerers--;
        }
    }
    return 0;
}
