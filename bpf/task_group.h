/* These functions walk the tree of task groups, and find their ids, names and limits. */
#pragma once

#include "kernel_differences.h"

/* Returns 0 for an autogroup, which has no cgroup. */
static __always_inline __u64 read_cgroup_id(tg_addr tg) {
    return READ(kernfs_node, READ(cgroup, READ(task_group, tg, css.cgroup), kn), id);
}

static __always_inline __u64 serial_of(tg_addr tg) {
    return READ(task_group, tg, css.serial_nr);
}

/*
 * This cache is indexed by the low bits of the group's serial number, which is never reused. An
 * entry holds the high bits of the serial number, and then the id.
 */
#define ID_SLOT_BITS 12
__u64 cgroup_id_cache[1 << ID_SLOT_BITS] = {};

/*
 * Returns the same as read_cgroup_id. Nearly every record needs the id, so this usually takes one
 * helper call instead of three. The group must not have been freed.
 */
__noinline __u64 cgroup_id_of(tg_addr tg) {
    if (READS_DIRECTLY)
        return read_cgroup_id(tg);
    __u64 serial = serial_of(tg);
    __u64 *slot = &cgroup_id_cache[serial & ((1 << ID_SLOT_BITS) - 1)];
    __u64 cached = *(volatile __u64 *)slot;
    if (cached && cached >> 32 == serial >> ID_SLOT_BITS)
        return (__u32)cached;
    __u64 id = read_cgroup_id(tg);
    if (serial && id && id == (__u32)id)
        *slot = serial >> ID_SLOT_BITS << 32 | id;
    return id;
}

static __always_inline tg_addr parent_of(tg_addr tg) {
    return READ(task_group, tg, parent);
}

static __always_inline bool is_limited(tg_addr tg) {
    return READ(task_group, tg, cfs_bandwidth.quota) != TS_RUNTIME_INF;
}

/* A removed group and its timer stay in memory until its last zombie is reaped. */
static __always_inline bool is_online(tg_addr tg) {
    return READ(task_group, tg, css.flags) &
           READ(cgroup, READ(task_group, tg, css.cgroup), self.flags) & CSS_ONLINE;
}

static __always_inline __u64 throttled_list_of(tg_addr tg) {
    return tg + OFFSET(task_group, cfs_bandwidth.throttled_cfs_rq);
}

static __always_inline __u64 next_in_list(__u64 node) {
    return READ(list_head, node, next);
}

/* Removing a node from a list poisons its `prev`. */
static __always_inline bool is_in_list(__u64 node) {
    return next_in_list(READ(list_head, node, prev)) == node;
}

static __always_inline __u64 first_throttled_node(tg_addr tg) {
    return READ(task_group, tg, cfs_bandwidth.throttled_cfs_rq.next);
}

/*
 * While any queue of a group is throttled, the probes report every change to its runnable counts.
 */
static __always_inline bool has_throttled_cfs_rq(tg_addr tg) {
    return first_throttled_node(tg) != throttled_list_of(tg);
}

/* Returns the group itself if it has a limit, else its nearest limited ancestor, else 0. */
__noinline tg_addr nearest_limited_tg(tg_addr tg) {
#pragma nounroll
    for (int depth = 0; depth < TS_MAX_DEPTH && tg && tg != root_tg; depth++) {
        if (is_limited(tg))
            return tg;
        tg = parent_of(tg);
    }
    return 0;
}

/* Returns the next group in a depth-first walk of `top` and its descendants, or 0 at the end. */
__noinline tg_addr next_tg(tg_addr tg, tg_addr top) {
    __u64 head = tg + OFFSET(task_group, children);
    __u64 next = next_in_list(head);
#pragma nounroll
    for (int depth = 0; depth < 2 * TS_MAX_DEPTH && next; depth++) {
        if (next != head)
            return next - OFFSET(task_group, siblings);
        if (tg == top)
            break;
        next = next_in_list(tg + OFFSET(task_group, siblings));
        tg = parent_of(tg);
        head = tg + OFFSET(task_group, children);
    }
    return 0;
}

__noinline int send_name(tg_addr tg, __u64 time, __u32 context) {
    struct scratch *scratch = scratch_for(context);
    if (!scratch)
        return 0;
    scratch->names_sent++;
    struct ts_name_record *record = &scratch->name;
    record->header =
        (struct ts_header){.time = time, .cgroup_id = cgroup_id_of(tg), .kind = TS_NAME};
    record->parent = tg == root_tg ? 0 : cgroup_id_of(parent_of(tg));
    __u64 name = READ(kernfs_node, READ(cgroup, READ(task_group, tg, css.cgroup), kn), name);
    __u64 length = bpf_probe_read_kernel_str(record->name, sizeof(record->name), (void *)name);
    if (length <= TS_NAME_BYTES)
        submit_quietly(&record->header, __builtin_offsetof(struct ts_name_record, name) + length);
    return 0;
}

/*
 * Paths are read in the kernel, because a short-lived group is gone before the reader could look it
 * up.
 */
__noinline int send_path(tg_addr tg, __u64 time, __u32 context) {
#pragma nounroll
    for (int depth = 0; depth <= TS_MAX_DEPTH && tg; depth++) {
        send_name(tg, time, context);
        tg = parent_of(tg);
    }
    return 0;
}
