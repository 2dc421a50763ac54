/*
 * These functions fill the table `watched`, which tells the hooks whose threads they must examine.
 */
#pragma once

#include "task_group.h"

#define GROUPS_PER_WATCH_RUN 16
#define SUBTREE_SLOTS 4096

/* A slot holds the serial number of a limited group whose descendants are all watched. */
__u32 watched_subtrees[SUBTREE_SLOTS] = {};

static __always_inline __u32 *subtree_slot_of(tg_addr tg) {
    return &watched_subtrees[slot_of(tg) & (SUBTREE_SLOTS - 1)];
}

static __always_inline void watch(tg_addr tg) {
    watched[slot_of(tg)] = watch_generation;
}

/*
 * Threads of a newly watched group may already be running, so each CPU must examine its next
 * switch.
 */
__noinline int request_checks_on_all_cpus(void) {
    REPEAT (cpu, possible_cpus)
        request_switch_checks(runqueue(cpu));
    return 0;
}

__noinline tg_addr watch_step(tg_addr tg, tg_addr top) {
    watch(tg);
    return next_tg(tg, top);
}

/* Watches `tg` and some more groups below `top`. Returns the next group, or 0 if none is left. */
static __always_inline tg_addr watch_some(tg_addr tg, tg_addr top) {
    REPEAT (step, GROUPS_PER_WATCH_RUN) {
        if (!(tg = watch_step(tg, top)))
            break;
    }
    return tg;
}

#define WORDS_PER_BLOCK 16
#define BLOCKS_PER_PART 32
#define PARTS (TS_WATCH_SLOTS / sizeof(__u64) / WORDS_PER_BLOCK / BLOCKS_PER_PART)

__noinline int watch_block(__u32 block) {
    __u64 *words = (__u64 *)watched + block % (BLOCKS_PER_PART * PARTS) * WORDS_PER_BLOCK;
    __u64 word = watch_generation * 0x0101010101010101ULL;
#pragma unroll
    for (int i = 0; i < WORDS_PER_BLOCK; i++)
        words[i] = word;
    return 0;
}

__noinline int watch_part(__u32 part) {
    REPEAT (block, BLOCKS_PER_PART)
        watch_block(part * BLOCKS_PER_PART + block);
    return 0;
}

/*
 * A hook has no time to walk a large subtree, so it watches every group instead. The reader undoes
 * that within 20 s.
 */
static __always_inline void watch_newly_limited(tg_addr top) {
    __u32 serial = serial_of(top);
    if (*subtree_slot_of(top) == serial && watched[slot_of(top)])
        return;
    if (watch_some(top, top)) {
        REPEAT (part, PARTS)
            watch_part(part);
    }
    *subtree_slot_of(top) = serial;
    request_checks_on_all_cpus();
}

/*
 * A new cgroup below a limited or watched group gets its first thread from a fork or a move. It is
 * watched from then on.
 */
__noinline int watch_if_under_limit(tg_addr tg) {
    tg_addr ancestor = tg;
#pragma nounroll
    for (int depth = 0; depth < TS_MAX_DEPTH && ancestor && ancestor != root_tg; depth++) {
        if (watched[slot_of(ancestor)] || is_limited(ancestor)) {
            if (!watched[slot_of(tg)])
                watch(tg);
            return true;
        }
        ancestor = parent_of(ancestor);
    }
    return false;
}
