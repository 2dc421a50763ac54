/* Saying which thread a record is about. */
#pragma once

#include "tree.h"

/* Gives the cgroup's id, or 0 if the reader wants nothing about its threads. */
__noinline __u64 introduce_member(group_t group) {
    __u64 id = id_of(group);
    __u64 slot = id % TS_MEMBER_SLOTS;
    barrier_var(slot);
    if (!id || group == root_group || slot >= TS_MEMBER_SLOTS || members[slot].muted == (__u32)id)
        return 0;
    if (members[slot].named != (__u32)id) {
        send_path(group, bpf_ktime_get_ns(), IN_HOOK);
        members[slot].named = id;
    }
    return id;
}

static __always_inline bool describe_task(struct ts_task_record *record, task_t task,
                                          enum ts_kind kind, __u32 cpu) {
    __u64 id = introduce_member(READ(task_struct, task, sched_task_group));
    if (!id)
        return false;
    /* Dated after the path, which another CPU may just have sent. */
    record->header =
        (struct ts_header){.time = bpf_ktime_get_ns(), .group = id, .cpu = cpu, .kind = kind};
    record->pid = READ(task_struct, task, tgid);
    record->tid = READ(task_struct, task, pid);
    record->started = READ(task_struct, task, start_time);
    bpf_probe_read_kernel(record->comm, sizeof(record->comm),
                          (void *)(task + OFFSET(task_struct, comm)));
    return true;
}
