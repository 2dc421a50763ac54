/* Every wake-up and switch of the threads that are watched. These are loaded only on request. */
#pragma once

#include "task_identity.h"

__noinline int send_task_switch(task_t task, __u32 kind, __u32 cpu) {
    struct ts_task_record record;
    if (!describe_task(&record, task, TS_SWITCH, cpu, IN_HOOK))
        return 0;
    record.header.flags = kind;
    submit(&record.header, sizeof(record));
    return 0;
}

__noinline int send_departure(task_t task, __u32 cpu) {
    bool runnable = is_parked(task) || (is_queued(task) && !is_delayed(task));
    __u32 kind = READ(task_struct, task, exit_state) ? TS_EXITED : TS_SLEPT;
    return send_task_switch(task, runnable ? TS_PREEMPTED : kind, cpu);
}

SEC("tp_btf/sched_switch")
int each_switch(struct task_struct **arguments) {
    struct task_struct *previous = arguments[1];
    struct task_struct *next = arguments[2];
    if (is_watched_directly(previous->sched_task_group))
        send_departure(address_of(previous), task_cpu_directly(previous));
    if (is_watched_directly(next->sched_task_group))
        send_task_switch(address_of(next), TS_RAN, task_cpu_directly(next));
    return 0;
}

static __always_inline int send_wakeup(struct task_struct *task) {
    if (is_watched_directly(task->sched_task_group))
        send_task_switch(address_of(task), TS_WOKE, task_cpu_directly(task));
    return 0;
}

SEC("tp_btf/sched_wakeup")
int each_wakeup(struct task_struct **arguments) {
    return send_wakeup(arguments[0]);
}

SEC("tp_btf/sched_wakeup_new")
int each_wakeup_new(struct task_struct **arguments) {
    return send_wakeup(arguments[0]);
}
