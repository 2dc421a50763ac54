/*
 * These hooks report every wake-up and switch of a watched thread. They are loaded only with
 * --switches.
 */
#pragma once

#include "task_identity.h"

__noinline int send_task_switch(task_addr task, __u32 kind, __u32 cpu) {
    struct ts_task_record record;
    if (!fill_task_record(&record, task, TS_SWITCH, cpu, IN_HOOK))
        return 0;
    record.header.flags = kind;
    submit(&record.header, sizeof(record));
    return 0;
}

__noinline int send_switch_out(task_addr task, __u32 cpu) {
    bool runnable = task_is_throttled(task) || (task_on_rq(task) && !task_is_sched_delayed(task));
    __u32 kind = READ(task_struct, task, exit_state) ? TS_EXITED : TS_SLEPT;
    return send_task_switch(task, runnable ? TS_PREEMPTED : kind, cpu);
}

SEC("tp_btf/sched_switch")
int BPF_PROG(each_switch, bool preempt, struct task_struct *prev, struct task_struct *next) {
    (void)preempt;
    if (is_watched_typed(prev->sched_task_group))
        send_switch_out(address_of(prev), task_cpu_typed(prev));
    if (is_watched_typed(next->sched_task_group))
        send_task_switch(address_of(next), TS_RAN, task_cpu_typed(next));
    return 0;
}

static __always_inline int send_wakeup(struct task_struct *task) {
    if (is_watched_typed(task->sched_task_group))
        send_task_switch(address_of(task), TS_WOKE, task_cpu_typed(task));
    return 0;
}

SEC("tp_btf/sched_wakeup")
int BPF_PROG(each_wakeup, struct task_struct *task) {
    return send_wakeup(task);
}

SEC("tp_btf/sched_wakeup_new")
int BPF_PROG(each_wakeup_new, struct task_struct *task) {
    return send_wakeup(task);
}
