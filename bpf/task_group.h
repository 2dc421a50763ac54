/* The tree of task groups: ids, names, and which of them are under a limit. */
#pragma once

#include "kernel_differences.h"

/* 0 for an autogroup, which has no cgroup. */
static __always_inline __u64 read_id(group_t group) {
    return READ(kernfs_node, READ(cgroup, READ(task_group, group, css.cgroup), kn), id);
}

/* By the group's serial number, which is never reused: its high bits, and then the id. */
#define ID_SLOT_BITS 12
__u64 known_ids[1 << ID_SLOT_BITS];

/* The same in one read, of a group that cannot have been freed. Nearly every record needs it. */
static __noinline __u64 id_of(group_t group) {
    __u64 serial = READ(task_group, group, css.serial_nr);
    __u64 *slot = &known_ids[serial & ((1 << ID_SLOT_BITS) - 1)];
    __u64 known = *(volatile __u64 *)slot;
    if (known && known >> 32 == serial >> ID_SLOT_BITS)
        return (__u32)known;
    __u64 id = read_id(group);
    if (serial && id && id == (__u32)id)
        *slot = serial >> ID_SLOT_BITS << 32 | id;
    return id;
}

static __always_inline group_t parent_of(group_t group) {
    return READ(task_group, group, parent);
}

static __always_inline bool is_limited(group_t group) {
    return READ(task_group, group, cfs_bandwidth.quota) != TS_NO_QUOTA;
}

/* A removed group lingers, timer and all, until its last zombie is reaped. */
static __always_inline bool is_alive(group_t group) {
    return READ(task_group, group, css.flags) &
           READ(cgroup, READ(task_group, group, css.cgroup), self.flags) & CSS_ONLINE;
}

static __always_inline __u64 throttled_list_of(group_t group) {
    return group + OFFSET(task_group, cfs_bandwidth.throttled_cfs_rq);
}

static __always_inline __u64 next_in_list(__u64 node) {
    return READ(list_head, node, next);
}

/* While any of a group's queues is throttled, the probes report every change to who is on them. */
static __always_inline bool is_throttled_somewhere(group_t group) {
    return next_in_list(throttled_list_of(group)) != throttled_list_of(group);
}

/* The group itself if it is limited, else its nearest limited ancestor, else 0. */
__noinline group_t nearest_limit(group_t group) {
#pragma nounroll
    for (int depth = 0; depth < TS_MAX_DEPTH && group && group != root_group; depth++) {
        if (is_limited(group))
            return group;
        group = parent_of(group);
    }
    return 0;
}

/* The next group in a depth-first walk of `top` and all below it, or 0. */
__noinline group_t next_group(group_t group, group_t top) {
    __u64 head = group + OFFSET(task_group, children);
    __u64 next = next_in_list(head);
#pragma nounroll
    for (int depth = 0; depth < 2 * TS_MAX_DEPTH && next; depth++) {
        if (next != head)
            return next - OFFSET(task_group, siblings);
        if (group == top)
            break;
        next = next_in_list(group + OFFSET(task_group, siblings));
        group = parent_of(group);
        head = group + OFFSET(task_group, children);
    }
    return 0;
}

static __always_inline void watch(group_t group) {
    watched[slot_of(group)] = survey_number;
}

__noinline group_t watch_step(group_t group, group_t top, __u64 unused) {
    KEEP(unused);
    watch(group);
    return next_group(group, top);
}
DEFINE_WALK(watch_walk, watch_step)

/* Threads of a newly watched group may be running already, so each CPU looks at its next switch. */
__noinline int alert_every_cpu(void) {
#pragma nounroll
    for (__u32 cpu = 0; cpu < possible_cpus; cpu++)
        call_attention(cpu);
    return 0;
}

static __always_inline void watch_all_under(group_t top) {
    watch_walk(top, top, 0);
    alert_every_cpu();
}

__noinline int send_name(group_t group, __u64 time, __u32 context) {
    struct workspace *space = workspace_for(context);
    if (!space)
        return 0;
    struct ts_name_record *record = &space->name;
    record->header = (struct ts_header){.time = time, .group = id_of(group), .kind = TS_NAME};
    record->parent = group == root_group ? 0 : id_of(parent_of(group));
    __u64 name = READ(kernfs_node, READ(cgroup, READ(task_group, group, css.cgroup), kn), name);
    __u64 length = bpf_probe_read_kernel_str(record->name, sizeof(record->name), (void *)name);
    if (length <= TS_NAME_BYTES)
        submit(&record->header, __builtin_offsetof(struct ts_name_record, name) + length);
    return 0;
}

/* Paths come from the kernel, since a short-lived group is gone before the reader could look. */
__noinline int send_path(group_t group, __u64 time, __u32 context) {
#pragma nounroll
    for (int depth = 0; depth <= TS_MAX_DEPTH && group; depth++) {
        send_name(group, time, context);
        group = parent_of(group);
    }
    return 0;
}
