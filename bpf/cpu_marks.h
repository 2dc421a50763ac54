/*
 * Each group has a mark for each CPU, which says that the group has been active there since its
 * usage was last read. Most scans read only the marked CPUs.
 *
 * The marks are bytes, so that no CPU needs an atomic operation. They are indexed by css.id, which
 * the kernel keeps small. If an id is too large for the table, every scan reads all CPUs.
 */
#pragma once

#include "task_group.h"

__u8 cpu_marks[TS_CPU_MARK_BYTES] __attribute__((aligned(64))) = {};

static __always_inline __u64 first_mark_at(__u32 css_id) {
    return (__u64)css_id * mark_bytes_per_group;
}

static __always_inline __u64 first_mark_of(tg_addr tg) {
    return first_mark_at(READ(task_group, tg, css.id));
}

static __always_inline bool is_marked(__u64 index) {
    barrier_var(index);
    return index < TS_CPU_MARK_BYTES && cpu_marks[index];
}

/* The cache line is written only if the mark changes. */
static __always_inline void set_mark(__u64 index, bool value) {
    barrier_var(index);
    if (index >= TS_CPU_MARK_BYTES)
        return;
    volatile __u8 *mark = &cpu_marks[index];
    if (*mark != value)
        *mark = value;
}

static __always_inline void mark_cpu(tg_addr tg, __u32 cpu) {
    set_mark(first_mark_of(tg) + cpu, true);
}

/* Returns the marks of eight CPUs, with the first in the lowest byte. */
static __always_inline __u64 eight_marks_at(__u64 index) {
    __u64 word = index / 8;
    barrier_var(word);
    return word < TS_CPU_MARK_BYTES / 8 ? ((volatile __u64 *)cpu_marks)[word] : ~0ULL;
}

/* Marks a CPU for the group and its ancestors. Returns whether one has a throttled queue. */
__noinline int arrive_in_group(tg_addr tg, __u32 cpu) {
    bool any_throttled = false;
    REPEAT (depth, TS_MAX_DEPTH) {
        if (!tg || tg == root_tg)
            break;
        mark_cpu(tg, cpu);
        any_throttled |= has_throttled_cfs_rq(tg);
        tg = parent_of(tg);
    }
    return any_throttled;
}

/* A classic kernel's unthrottle gives the threads back to the ancestors too. */
static __always_inline void mark_cpu_upwards(tg_addr tg, __u32 cpu) {
    if (kernel_throttles_tasks())
        mark_cpu(tg, cpu);
    else
        arrive_in_group(tg, cpu);
}
