/* Saying which thread a record is about. */
#pragma once

#include "task_group.h"

static __always_inline struct ts_member *member_for(__u64 id) {
    __u64 slot = id % TS_MEMBER_SLOTS;
    barrier_var(slot);
    return &members[slot < TS_MEMBER_SLOTS ? slot : 0];
}

/* Sends the cgroup's path, unless that has been done. */
static __always_inline void introduce(group_t group, __u64 id, __u32 context) {
    if (member_for(id)->named == (__u32)id)
        return;
    send_path(group, bpf_ktime_get_ns(), context);
    member_for(id)->named = id;
}

/* Gives false, and names no cgroup, if the reader wants nothing about the threads of this one's. */
static __always_inline bool describe_task(struct ts_task_record *record, task_t task,
                                          enum ts_kind kind, __u32 cpu, __u32 context) {
    group_t group = READ(task_struct, task, sched_task_group);
    __u64 id = watched[slot_of(group)] && group != root_group ? id_of(group) : 0;
    if (member_for(id)->muted == (__u32)id)
        id = 0;
    if (id)
        introduce(group, id, context);
    /* Dated after the path, which another CPU may just have sent. */
    record->header =
        (struct ts_header){.time = bpf_ktime_get_ns(), .group = id, .cpu = cpu, .kind = kind};
    READ_BOTH(task_struct, task, pid, tgid, record->tid, record->pid);
    record->started = READ(task_struct, task, start_time);
    bpf_probe_read_kernel(record->comm, sizeof(record->comm),
                          (void *)(task + OFFSET(task_struct, comm)));
    return id != 0;
}
