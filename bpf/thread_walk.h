/*
 * This part of the state dump walks all threads of the node. It follows the list of processes, and
 * each process's list of threads. The kernel's task iterator would show only the reader's own PID
 * namespace.
 */
#pragma once

#include "thread_usage.h"

#define THREADS_PER_RUN 16

/* This counts the watched threads that the walk has found. */
__u32 threads_found = 0;

/* The walk starts at the reader's own process, and the head of the process list is the idle task.
 */
static __always_inline task_addr first_process(void) {
    return READ(task_struct, bpf_get_current_task(), group_leader);
}

static __always_inline task_addr next_thread(task_addr task) {
    __u64 head = READ(task_struct, task, signal) + OFFSET(signal_struct, thread_head);
    __u64 next = READ(task_struct, task, thread_node.next);
    if (next != head)
        return next ? next - OFFSET(task_struct, thread_node) : 0;
    next = READ(task_struct, READ(task_struct, task, group_leader), tasks.next);
    task_addr process = next - OFFSET(task_struct, tasks);
    return next && process != first_process() ? process : 0;
}

__noinline task_addr thread_step(task_addr task) {
    if (watched[slot_of(READ(task_struct, task, sched_task_group))] && !task_is_dead(task)) {
        threads_found++;
        /*
         * The clock of an idle CPU does not advance, although threads wait on its throttled queues.
         */
        __u64 local_clock = rq_clock_of(bpf_get_current_task());
        __u64 task_clock = rq_clock_of(task);
        send_usage(task, TS_FROM_DUMP, local_clock > task_clock ? local_clock : task_clock, 0,
                   IN_STATE_DUMP);
    }
    return next_thread(task);
}

static __always_inline struct ts_thread_cursor cursor_at(task_addr task) {
    return (struct ts_thread_cursor){task, READ(task_struct, task, start_time)};
}

/* Returns 0 if the thread has exited since the last run. */
__noinline task_addr thread_if_alive(task_addr task, __u64 start_time) {
    bool is_same = READ(task_struct, task, start_time) == start_time;
    return is_same && is_in_list(task + OFFSET(task_struct, thread_node)) ? task : 0;
}

/* A record holds totals, so it does no harm to send a process's threads twice. */
static __always_inline int dump_threads(bool resumes) {
    task_addr task = first_process();
    if (resumes) {
        task = thread_if_alive(cursor.thread.task, cursor.thread.start_time);
        if (!task && !(task = thread_if_alive(cursor.process.task, cursor.process.start_time)))
            return TS_CURSOR_GONE;
    } else {
        threads_found = 0;
    }
    struct scratch *scratch = scratch_for(IN_STATE_DUMP);
    if (!scratch)
        return TS_CURSOR_GONE;
    scratch->names_sent = 0;
    REPEAT (step, THREADS_PER_RUN) {
        if (!(task = thread_step(task)))
            return TS_FINISHED;
        if (scratch->names_sent >= NAMES_PER_RUN)
            break;
    }
    cursor.thread = cursor_at(task);
    cursor.process = cursor_at(READ(task_struct, task, group_leader));
    return TS_UNFINISHED;
}
