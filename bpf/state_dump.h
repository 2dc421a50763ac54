/* The program that the reader runs itself, to learn what was there before the hooks or a loss. */
#pragma once

#include "periods.h"
#include "throttled_tasks.h"

__noinline int prepare(void) {
    /* Stored and read back, a pointer becomes a number. */
    *(void *volatile *)&watched_address = watched;

    task_t task = bpf_get_current_task();
    enter_runqueue(READ(task_struct, task, se.cfs_rq));
    group_t group = READ(task_struct, task, sched_task_group);
#pragma nounroll
    for (int depth = 0; depth < 2 * TS_MAX_DEPTH && group; depth++) {
        root_group = group;
        group = parent_of(group);
    }
    root_distance = root_group - watched_address;
    cpu_controller = READ(cgroup_subsys, READ(task_group, root_group, css.ss), id);
    return 0;
}

__noinline int is_too_deep(group_t group) {
#pragma nounroll
    for (int depth = 0; depth < TS_MAX_DEPTH && group; depth++)
        group = parent_of(group);
    return group && group != root_group;
}

__noinline group_t list_step(group_t group, group_t top, __u64 unused) {
    KEEP(unused);
    __u64 id = id_of(group);
    if (id && is_alive(group)) {
        group_t limit = nearest_limit(group);
        if (limit)
            watch(group);
        __u32 index = cgroups_found;
        if (is_too_deep(group)) {
            cgroups_too_deep += limit != 0;
        } else {
            cgroups_found++;
            if (index < TS_MAX_CGROUPS)
                cgroups[index] = (struct ts_cgroup){group, id, limit == group};
        }
    }
    return next_group(group, top);
}
DEFINE_WALK(list_walk, list_step)

/* A queue with no throttle and nothing to return is left out: its next slice tells all. */
__noinline int survey_queue(group_t group, __u32 cpu) {
    queue_t queue = queue_of(group, cpu);
    if (!queue || (!is_throttled(queue) && balance_of(queue) <= TS_KEPT_NS))
        return 0;
    struct ts_queue_record record = queue_record(TS_SURVEYED, group, cpu, bpf_ktime_get_ns());
    read_ledger(&record, group, queue);
    read_occupancy(&record, queue);
    submit(&record.header, sizeof(record));
    if (record.header.flags & TS_THROTTLED)
        send_all_parked_under(queue, record.header.time);
    return 0;
}

__noinline int send_reading(group_t group) {
    send_census(group, TS_WITH_USAGE, IN_SURVEY);
    send_running_threads(group, IN_SURVEY);
    struct ts_bandwidth_record record;
    read_bandwidth(&record, TS_READING, group);
    submit(&record.header, sizeof(record));
    return 0;
}

static __always_inline void describe(group_t group) {
    send_path(group, bpf_ktime_get_ns(), IN_SURVEY);
    send_reading(group);
    if (!is_limited(group))
        return;
    watch_all_under(group);
#pragma nounroll
    for (__u32 cpu = 0; cpu < possible_cpus && cpu < cpu_span; cpu++)
        survey_queue(group, cpu);
}

/* Returns 0 if the group that was asked about has gone, or the list was too long to finish. */
SEC("raw_tp")
int survey(struct bpf_raw_tracepoint_args *request) {
    __u64 job = request->args[0];
    group_t group = request->args[1];
    if (job == TS_SURVEY_PREPARE) {
        prepare();
    } else if (job == TS_SURVEY_LIST) {
        cgroups_found = cgroups_too_deep = 0;
        return list_walk(root_group, root_group, 0) == 0;
    } else if (job == TS_SURVEY_THREADS) {
        send_all_threads(request->args[1], request->args[2]);
    } else if (read_id(group) != request->args[2] || !is_alive(group)) {
        return 0;
    } else if (job == TS_SURVEY_DESCRIBE) {
        describe(group);
    } else if (job == TS_SURVEY_FOLLOW) {
        watch_all_under(group);
    } else {
        send_reading(group);
    }
    return 1;
}
