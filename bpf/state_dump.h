/*
 * The reader runs this program itself, with BPF_PROG_TEST_RUN. It dumps the state that existed
 * before the hooks were attached, or that the reader has missed because of a loss.
 *
 * The program runs with preemption off. So each run does only a few steps, and leaves a cursor for
 * the next run.
 */
#pragma once

#include "periods.h"
#include "run_log.h"
#include "thread_walk.h"
#include "throttled_tasks.h"

#define QUEUE_STEPS_PER_RUN 32

/* These hold the result of one run of TS_DUMP_CGROUP_LIST. */
__u32 cgroups_found = 0;
__u32 cgroups_too_deep = 0;
struct ts_cgroup cgroups[TS_CGROUPS_PER_RUN] = {};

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
    return TS_FINISHED;
}

__noinline int is_too_deep(tg_addr tg) {
#pragma nounroll
    for (int depth = 0; depth < TS_MAX_DEPTH && tg; depth++)
        tg = parent_of(tg);
    return tg && tg != root_tg;
}

__noinline tg_addr list_step(tg_addr tg) {
    __u64 id = cgroup_id_of(tg);
    if (id && is_online(tg)) {
        tg_addr limited_tg = nearest_limited_tg(tg);
        if (limited_tg)
            watch(tg);
        if (is_too_deep(tg))
            cgroups_too_deep += limited_tg != 0;
        else
            cgroups[cgroups_found++ % TS_CGROUPS_PER_RUN] =
                (struct ts_cgroup){tg, id, limited_tg == tg, has_throttled_cfs_rq(tg)};
    }
    return next_tg(tg, root_tg);
}

static __always_inline tg_addr list_some(tg_addr tg) {
    cgroups_found = cgroups_too_deep = 0;
    REPEAT (step, TS_CGROUPS_PER_RUN) {
        if (!(tg = list_step(tg)))
            break;
    }
    return tg;
}

/* Lists the groups if `top` is 0. Otherwise, it watches `top` and the groups below. */
__noinline int walk_groups(tg_addr top, __u32 resumes) {
    tg_addr tg = resumes ? cursor.tg : top ? top : root_tg;
    if (resumes &&
        (serial_of(tg) != cursor.serial || !is_in_list(tg + OFFSET(task_group, siblings))))
        return TS_CURSOR_GONE;
    cursor.tg = top ? watch_some(tg, top) : list_some(tg);
    if (cursor.tg) {
        cursor.serial = serial_of(cursor.tg);
        return TS_UNFINISHED;
    }
    if (top)
        request_checks_on_all_cpus();
    return TS_FINISHED;
}

/*
 * Sends the next queue, or one of the last queue's throttled tasks. A queue that is not throttled
 * and has no runtime to return is skipped. The record of its next slice holds all that the reader
 * needs.
 */
__noinline int queue_step(tg_addr tg) {
    if (kernel_throttles_tasks() && cursor.limbo) {
        if (!is_limbo_cursor_valid(cursor.limbo, cursor.cpu - 1)) {
            cursor.limbo = 0;
            cursor.cpu--; /* The queue is read again. */
            return TS_UNFINISHED;
        }
        cursor.limbo = limbo_step(cursor.limbo, cursor.throttled_cfs_rq, cursor.time);
        return TS_UNFINISHED;
    }
    __u32 cpu = cursor.cpu++;
    if (cpu >= present_cpus)
        return TS_FINISHED;
    cfs_rq_addr cfs_rq = cfs_rq_of(tg, cpu);
    if (!cfs_rq ||
        (!cfs_rq_throttled(cfs_rq) && runtime_remaining_of(cfs_rq) <= TS_MIN_CFS_RQ_RUNTIME))
        return TS_UNFINISHED;
    struct ts_queue_record record = queue_record(TS_QUEUE_STATE, tg, cpu, bpf_ktime_get_ns());
    read_runtime(&record, tg, cfs_rq);
    read_runnable(&record, cfs_rq);
    mark_cpu(tg, cpu);
    submit_quietly(&record.header, sizeof(record));
    cursor.throttled_cfs_rq = cfs_rq;
    cursor.limbo = record.header.flags & TS_THROTTLED ? tg | AT_GROUP : 0;
    cursor.time = record.header.time;
    return TS_UNFINISHED;
}

static __always_inline int dump_queues(tg_addr tg, bool resumes) {
    if (!is_limited(tg))
        return TS_FINISHED;
    if (!resumes)
        cursor.cpu = cursor.limbo = 0;
    REPEAT (step, QUEUE_STEPS_PER_RUN) {
        if (queue_step(tg) == TS_FINISHED)
            return TS_FINISHED;
    }
    return TS_UNFINISHED;
}

__noinline int dump_counters(tg_addr tg) {
    send_runnable_scan(tg, TS_WITH_USAGE | TS_ALL_CPUS, IN_STATE_DUMP);
    send_running_threads(IN_STATE_DUMP);
    struct ts_bandwidth_record record;
    read_bandwidth(&record, TS_BANDWIDTH_STATE, tg);
    submit_quietly(&record.header, sizeof(record));
    return TS_FINISHED;
}

SEC("raw_tp")
int state_dump(struct bpf_raw_tracepoint_args *ctx) {
    __u64 command = ctx->args[0];
    tg_addr tg = ctx->args[1];
    bool resumes = ctx->args[3];
    if (command == TS_DUMP_INIT)
        return init_globals();
    if (command == TS_DUMP_CGROUP_LIST)
        return walk_groups(0, resumes);
    if (command == TS_DUMP_THREADS)
        return reports_threads ? dump_threads(resumes) : TS_FINISHED;
    if (command == TS_DUMP_RUNNING) {
        log_if_running(bpf_get_current_task());
        return TS_FINISHED;
    }
    if (read_cgroup_id(tg) != ctx->args[2] || !is_online(tg))
        return TS_NO_SUCH_GROUP;
    if (command == TS_DUMP_WATCH)
        return walk_groups(tg, resumes);
    if (command == TS_DUMP_QUEUES)
        return dump_queues(tg, resumes);
    if (command == TS_DUMP_GROUP_STATE || command == TS_DUMP_PATH)
        send_path(tg, bpf_ktime_get_ns(), IN_STATE_DUMP);
    return command == TS_DUMP_PATH ? TS_FINISHED : dump_counters(tg);
}
