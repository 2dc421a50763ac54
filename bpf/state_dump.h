/*
 * The reader runs this program itself, with BPF_PROG_TEST_RUN. It dumps the state that existed
 * before the hooks were attached, or that the reader has missed because of a loss.
 */
#pragma once

#include "periods.h"
#include "throttled_tasks.h"

__noinline int init_globals(void) {
    /* The verifier treats a pointer that is stored in a map and read back as a number. */
    *(void *volatile *)&watched_address = watched;

    task_addr task = bpf_get_current_task();
    register_cpu_of(READ(task_struct, task, se.cfs_rq));
    tg_addr tg = READ(task_struct, task, sched_task_group);
#pragma nounroll
    for (int depth = 0; depth < 2 * TS_MAX_DEPTH && tg; depth++) {
        root_tg = tg;
        tg = parent_of(tg);
    }
    root_tg_offset = root_tg - watched_address;
    cpu_controller = READ(cgroup_subsys, READ(task_group, root_tg, css.ss), id);
    return 0;
}

__noinline int is_too_deep(tg_addr tg) {
#pragma nounroll
    for (int depth = 0; depth < TS_MAX_DEPTH && tg; depth++)
        tg = parent_of(tg);
    return tg && tg != root_tg;
}

__noinline tg_addr list_step(tg_addr tg, tg_addr top, __u64 unused) {
    KEEP_ARGUMENT(unused);
    __u64 id = cgroup_id_of(tg);
    if (id && is_online(tg)) {
        tg_addr limited_tg = nearest_limited_tg(tg);
        if (limited_tg)
            watch(tg);
        __u32 index = cgroups_found;
        if (is_too_deep(tg)) {
            cgroups_too_deep += limited_tg != 0;
        } else {
            cgroups_found++;
            if (index < TS_MAX_CGROUPS)
                cgroups[index] = (struct ts_cgroup){tg, id, limited_tg == tg};
        }
    }
    return next_tg(tg, top);
}
DEFINE_WALK(list_walk, list_step)

/*
 * A queue that is not throttled and has no runtime to return is skipped. The record of its next
 * slice holds all that the reader needs.
 */
__noinline int dump_cfs_rq(tg_addr tg, __u32 cpu) {
    cfs_rq_addr cfs_rq = cfs_rq_of(tg, cpu);
    if (!cfs_rq ||
        (!cfs_rq_throttled(cfs_rq) && runtime_remaining_of(cfs_rq) <= TS_MIN_CFS_RQ_RUNTIME))
        return 0;
    struct ts_queue_record record = queue_record(TS_QUEUE_STATE, tg, cpu, bpf_ktime_get_ns());
    read_runtime(&record, tg, cfs_rq);
    read_runnable(&record, cfs_rq);
    submit(&record.header, sizeof(record));
    if (record.header.flags & TS_THROTTLED)
        send_throttled_tasks_under(cfs_rq, record.header.time);
    return 0;
}

__noinline int dump_counters(tg_addr tg) {
    send_runnable_scan(tg, TS_WITH_USAGE, IN_STATE_DUMP);
    send_running_threads(tg, IN_STATE_DUMP);
    struct ts_bandwidth_record record;
    read_bandwidth(&record, TS_BANDWIDTH_STATE, tg);
    submit(&record.header, sizeof(record));
    return 0;
}

static __always_inline void dump_group_state(tg_addr tg) {
    send_path(tg, bpf_ktime_get_ns(), IN_STATE_DUMP);
    dump_counters(tg);
    if (!is_limited(tg))
        return;
    watch_all_under(tg);
#pragma nounroll
    for (__u32 cpu = 0; cpu < possible_cpus && cpu < present_cpus; cpu++)
        dump_cfs_rq(tg, cpu);
}

/* Returns 0 if the group no longer exists, or if the list of cgroups was too long to finish. */
SEC("raw_tp")
int state_dump(struct bpf_raw_tracepoint_args *ctx) {
    __u64 command = ctx->args[0];
    tg_addr tg = ctx->args[1];
    if (command == TS_DUMP_INIT) {
        init_globals();
    } else if (command == TS_DUMP_CGROUP_LIST) {
        cgroups_found = cgroups_too_deep = 0;
        return list_walk(root_tg, root_tg, 0) == 0;
    } else if (command == TS_DUMP_THREADS) {
        send_all_threads(ctx->args[1], ctx->args[2]);
    } else if (read_cgroup_id(tg) != ctx->args[2] || !is_online(tg)) {
        return 0;
    } else if (command == TS_DUMP_GROUP_STATE) {
        dump_group_state(tg);
    } else if (command == TS_DUMP_WATCH) {
        watch_all_under(tg);
    } else {
        dump_counters(tg);
    }
    return 1;
}
