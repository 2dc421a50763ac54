/*
 * With --sizing, each CPU logs which cgroup runs on it. This covers every cgroup, so it must cost
 * far less than a record would. The log is in shared memory, and short runs share one entry.
 */
#pragma once

#include "task_group.h"

const volatile __u8 logs_runs = false;

/* The reader sets the number of entries to the number of CPUs. */
struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(map_flags, BPF_F_MMAPABLE);
    __uint(max_entries, 1);
    __uint(key_size, sizeof(__u32));
    __uint(value_size, sizeof(struct ts_run_log));
} run_logs SEC(".maps");

static __always_inline bool extend_run(struct ts_run_log *log, __u16 index, __u64 time,
                                       __u64 task_clock) {
    struct ts_run *run = &log->runs[index & (TS_RUNS_PER_CPU - 1)];
    if (run->cgroup_id != log->cgroup_id || time - run->start > TS_RUN_MERGE_NS)
        return false;
    run->end = time;
    run->cpu_time += task_clock - log->task_clock;
    return true;
}

/* Two cgroups with the same hash can take turns on a CPU, so each hash has its last two entries. */
static __always_inline void end_run(struct ts_run_log *log, __u64 time, __u64 task_clock) {
    __u32 *latest = &log->latest[log->cgroup_id * 0x9e3779b97f4a7c15ULL >> (64 - TS_RUN_HASH_BITS)];
    __u32 both = *latest;
    if (extend_run(log, both, time, task_clock) || extend_run(log, both >> 16, time, task_clock))
        return;
    __u64 count = log->count;
    *latest = both << 16 | (__u16)count;
    log->runs[count & (TS_RUNS_PER_CPU - 1)] =
        (struct ts_run){log->cgroup_id, log->since, time, task_clock - log->task_clock};
    barrier();
    log->count = count + 1;
}

/*
 * `task_clock` is rq->clock_task. The kernel charges the quota by that clock, which leaves out
 * interrupts and the time that a hypervisor takes. The id is 0 if no cgroup is charged.
 */
__noinline int begin_run(__u32 cpu, __u64 cgroup_id, __u64 task_clock) {
    struct ts_run_log *log = bpf_map_lookup_elem(&run_logs, &cpu);
    if (!log || log->cgroup_id == cgroup_id)
        return 0;
    __u64 time = bpf_ktime_get_ns();
    if (log->cgroup_id)
        end_run(log, time, task_clock);
    log->task_clock = task_clock;
    log->since = time;
    barrier();
    log->cgroup_id = cgroup_id;
    return 0;
}

SEC("tp_btf/sched_switch")
int log_switch(struct task_struct **args) {
    struct task_struct *next = args[2];
    struct task_group *to = next->sched_task_group;
    /* If a change of cgroup was missed, the run ends at the latest when the CPU becomes idle. */
    if (!pointer_diff(to, args[1]->sched_task_group) && next->pid)
        return 0;
    bool is_root = pointer_diff(to, watched) == root_tg_offset;
    return begin_run(task_cpu_typed(next), is_root ? 0 : to->css.cgroup->kn->id,
                     next->se.cfs_rq->rq->clock_task);
}

/* A thread that runs when the log starts, or when it changes its cgroup, may not switch soon. */
static __always_inline void log_if_running(task_addr task) {
    if (!logs_runs)
        return;
    __u64 rq = READ(cfs_rq, READ(task_struct, task, se.cfs_rq), rq);
    tg_addr tg = READ(task_struct, task, sched_task_group);
    if (READ(rq, rq, curr) == task)
        begin_run(READ(rq, rq, cpu), tg == root_tg ? 0 : cgroup_id_of(tg),
                  READ(rq, rq, clock_task));
}
