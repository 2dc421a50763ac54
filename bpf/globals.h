/*
 * This file holds the probes' options, global variables and maps, and the function that sends a
 * record to the reader.
 */
#pragma once

#include "kernel_read.h"
#include "lockless.h"
#include "records.h"

/* The reader sets these options before it loads the probes. */
const volatile __u32 possible_cpus = 1;
const volatile __u32 mark_bytes_per_group = 8; /* This is possible_cpus, rounded up to 8. */
const volatile __u64 wakeup_threshold_bytes = 0;
const volatile __u8 reports_threads = true;
const volatile __u8 reports_grants = true; /* If this is false, most grants are only counted. */
const volatile __u8 hooks_every_charge = true;

/*
 * The reader uses mmap to reach the variables below. During a bpf() call on a map, the kernel would
 * skip kprobes.
 *
 * Every global variable needs an initial value. Without one, clang places it by its first use, and
 * the two builds of the probes would have different layouts.
 */

/*
 * A slot is not 0 if a group under a limit hashes to it. This lets every other thread leave a hook
 * after one look-up. The value is the watch_generation in which the group was last found under a
 * limit. A hash collision costs only time.
 */
__u8 watched[TS_WATCH_SLOTS] __attribute__((aligned(64))) = {};
struct ts_runqueue runqueues[TS_MAX_CPUS] __attribute__((aligned(64))) = {};

/* Each slot counts the queues that hash to it and have a pending slice. */
#define PENDING_SLICE_SLOTS 4096
__u32 pending_slice_counts[PENDING_SLICE_SLOTS] = {};

struct ts_cgroup_filter cgroup_filters[TS_CGROUP_FILTER_SLOTS] = {};

__u64 watched_address = 0;
__u64 root_tg = 0;
__u64 root_tg_offset = 0; /* This is root_tg minus the address of `watched`. */
__s64 slice_ns = 0;
__u32 present_cpus = 0; /* This is the highest CPU that is present, plus one. */
__u32 cpu_controller = 0;
__u32 watch_generation = 0;
__u32 drops = 0;
__u32 reader_woken = 0;
struct ts_dump_cursor cursor = {};

struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
    __uint(max_entries, 4096);
} ring SEC(".maps");

/*
 * An entry hook saves this state for its exit hook, because a kretprobe gets no arguments. The
 * hooked functions stay on one CPU. They may nest in each other, but never in themselves.
 */
struct call_state {
    struct slice_request {
        cfs_rq_addr cfs_rq;
        __s64 runtime_remaining;
        __u32 cpu;
    } throttle, assign;
    struct {
        cfs_rq_addr cfs_rq;
        __u64 throttled_clock;
        __u64 throttled_again;
        __u64 nested_throttle;
        struct ts_queue_record record;
    } unthrottle;
    struct {
        tg_addr tg;
        struct ts_bandwidth_record record;
    } period;
    tg_addr slack;
};

struct {
    __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
    __uint(max_entries, 1);
    __type(key, __u32);
    __type(value, struct call_state);
} call_states SEC(".maps");

/*
 * A hook can interrupt code that runs with interrupts on, so each context has its own scratch
 * buffer. With PREEMPT_RT, the period timer is such code.
 */
enum context {
    IN_HOOK,
    IN_PERIOD_TIMER,
    IN_CGROUP_CHANGE,
    IN_STATE_DUMP,
    IN_SOCKET_CALL,
    IN_SAMPLE,
    CONTEXTS
};

/*
 * These records are too large for the BPF stack. The reader adds room for `possible_cpus` queues.
 */
struct scratch {
    struct ts_name_record name;
    __u64 cfs_rq_array; /* These three belong to the group that is being scanned. */
    __u64 se_array;
    __u64 first_mark;
    __u64 names_sent; /* A walk resets this, and stops when it has sent too many. */
    __u64 threads_sent;
    struct ts_scan_record scan;
    struct ts_scanned_queue queues[];
};

struct {
    __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
    __uint(max_entries, CONTEXTS);
    __uint(key_size, sizeof(__u32));
    __uint(value_size, sizeof(struct scratch));
} scratch_buffers SEC(".maps");

static __always_inline struct call_state *this_cpu_call_state(void) {
    __u32 key = 0;
    return bpf_map_lookup_elem(&call_states, &key);
}

static __always_inline struct scratch *scratch_for(__u32 context) {
    return bpf_map_lookup_elem(&scratch_buffers, &context);
}

static __always_inline struct ts_runqueue *runqueue(__u32 cpu) {
    return &runqueues[cpu & (TS_MAX_CPUS - 1)];
}

/* The caller must hold that CPU's run queue lock. If it does not, use request_switch_checks(). */
static __always_inline void mark_cpu_active(__u32 cpu) {
    if (!runqueue(cpu)->active)
        runqueue(cpu)->active = true;
}

static __always_inline __u64 address_of(const void *pointer) {
    return pointer_diff(pointer, watched) + watched_address;
}

/* A task_group is larger than 256 bytes, so two that are adjacent in memory never share a slot. */
static __always_inline __u32 slot_at(__u64 offset_from_watched) {
    return (offset_from_watched >> 8) & (TS_WATCH_SLOTS - 1);
}

static __always_inline __u32 slot_of(tg_addr tg) {
    return slot_at(tg - watched_address);
}

static __always_inline bool is_watched_typed(struct task_group *tg) {
    return watched[slot_at(pointer_diff(tg, watched))] != 0;
}

/*
 * The reader polls the ring buffer. It is woken early only when the unread data passes a threshold.
 */
__noinline __u64 wakeup_flag(void) {
    __u64 unread = bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA);
    return must_wake_reader(&reader_woken, unread, wakeup_threshold_bytes) ? BPF_RB_FORCE_WAKEUP
                                                                           : BPF_RB_NO_WAKEUP;
}

static __always_inline void count_drop(void) {
    __sync_fetch_and_add(&drops, 1);
    reader_woken = 0; /* A dropped record wakes nobody. */
}

static __always_inline void submit_with(struct ts_header *record, __u64 size, __u64 flag) {
    record->drops = drops;
    if (!__builtin_constant_p(size)) {
        if (bpf_ringbuf_output(&ring, record, size, flag))
            count_drop();
        return;
    }
    /* This is cheaper, because clang builds the record in place. */
    __u64 *words = bpf_ringbuf_reserve(&ring, size, 0);
    if (!words)
        return count_drop();
    __builtin_memcpy(words, record, size);
    bpf_ringbuf_submit(words, flag);
}

static __always_inline void submit(struct ts_header *record, __u64 size) {
    submit_with(record, size, wakeup_flag());
}

/* Use this for a record that never comes in large numbers without records of other kinds. */
static __always_inline void submit_quietly(struct ts_header *record, __u64 size) {
    submit_with(record, size, BPF_RB_NO_WAKEUP);
}
