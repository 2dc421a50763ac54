/* These functions fill in which thread and which cgroup a record is about. */
#pragma once

#include "task_group.h"

static __always_inline struct ts_cgroup_filter *cgroup_filter_for(__u64 id) {
    __u64 slot = id % TS_CGROUP_FILTER_SLOTS;
    barrier_var(slot);
    return &cgroup_filters[slot < TS_CGROUP_FILTER_SLOTS ? slot : 0];
}

/* Sends the cgroup's path, unless it has already been sent. */
static __always_inline void send_path_once(tg_addr tg, __u64 id, __u32 context) {
    if (cgroup_filter_for(id)->path_sent == (__u32)id)
        return;
    send_path(tg, bpf_ktime_get_ns(), context);
    cgroup_filter_for(id)->path_sent = id;
}

/* Returns 0 if the thread's cgroup is muted or not watched. Otherwise, it also sends the path. */
static __always_inline __u64 wanted_cgroup_of(task_addr task, __u32 context) {
    tg_addr tg = READ(task_struct, task, sched_task_group);
    __u64 id = watched[slot_of(tg)] && tg != root_tg ? cgroup_id_of(tg) : 0;
    if (cgroup_filter_for(id)->muted == (__u32)id)
        id = 0;
    if (id)
        send_path_once(tg, id, context);
    return id;
}

/* Returns false, and sets the cgroup id to 0, if the thread's cgroup is muted or not watched. */
static __always_inline bool fill_task_record(struct ts_task_record *record, task_addr task,
                                             enum ts_kind kind, __u32 cpu, __u32 context) {
    __u64 id = wanted_cgroup_of(task, context);
    /*
     * The time is read last, so that it is later than a path that another CPU may have just sent.
     */
    record->header =
        (struct ts_header){.time = bpf_ktime_get_ns(), .cgroup_id = id, .cpu = cpu, .kind = kind};
    READ_BOTH(task_struct, task, pid, tgid, record->tid, record->pid);
    record->start_time = READ(task_struct, task, start_time);
    read_16_bytes(record->comm, task, OFFSET(task_struct, comm));
    return id != 0;
}
