/*
 * These helpers read kernel memory by address. After a hook's first few loads, kernel objects are
 * passed around as plain addresses, for two reasons. Kprobes have no typed pointers. And in 5.10 a
 * global function, which the verifier checks only once however often it is called, can take only
 * numbers.
 *
 * A function whose name ends in _typed takes a typed pointer instead.
 */
#pragma once

#include "kernel_types.h"

#include <asm/ptrace.h>
#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

typedef __u64 tg_addr;     /* struct task_group */
typedef __u64 cfs_rq_addr; /* struct cfs_rq */
typedef __u64 se_addr;     /* struct sched_entity */
typedef __u64 task_addr;   /* struct task_struct */

#define OFFSET(type, field) bpf_core_field_offset(((struct type *)0)->field)
#define HAS(type, field) bpf_core_field_exists(((struct type *)0)->field)
#define WIDTH(type, field) sizeof(__typeof__(((struct type *)0)->field)[1])

/* read64 and read32 return 0 for an address that cannot be read. */
static __always_inline __u64 read64(__u64 address) {
    __u64 value;
    bpf_probe_read_kernel(&value, sizeof(value), (void *)address);
    return value;
}

static __always_inline __u32 read32(__u64 address) {
    __u32 value;
    bpf_probe_read_kernel(&value, sizeof(value), (void *)address);
    return value;
}

#define READ(type, address, field)                                                                 \
    (WIDTH(type, field) == 8 ? read64((address) + OFFSET(type, field))                             \
                             : read32((address) + OFFSET(type, field)))

/* Reads two fields of the same width. One read is enough if this kernel has them close together. */
#define READ_BOTH(type, address, field, other, to_field, to_other)                                 \
    do {                                                                                           \
        __typeof__(to_field) both[3];                                                              \
        __u32 gap = OFFSET(type, other) - OFFSET(type, field);                                     \
        if (gap == sizeof(both[0]) || gap == 2 * sizeof(both[0])) {                                \
            bpf_probe_read_kernel(both, sizeof(both), (void *)((address) + OFFSET(type, field)));  \
            (to_field) = both[0];                                                                  \
            (to_other) = gap == sizeof(both[0]) ? both[1] : both[2];                               \
        } else {                                                                                   \
            (to_field) = READ(type, address, field);                                               \
            (to_other) = READ(type, address, other);                                               \
        }                                                                                          \
    } while (0)

/* Reads a field whose width differs between kernels, or that is a bit field in some of them. */
#define READ_NARROW(type, address, field)                                                          \
    BPF_CORE_READ_BITFIELD_PROBED((struct type *)(address), field)

/*
 * Wraps a typed load that depends on HAS(). Without this, clang merges the loads of the two
 * branches and computes both offsets before the test, although one of the fields does not exist.
 */
#define LOAD_IN_BRANCH(load)                                                                       \
    ({                                                                                             \
        __u32 value = (load);                                                                      \
        barrier_var(value);                                                                        \
        value;                                                                                     \
    })

/*
 * Subtraction is the only arithmetic on two pointers that the verifier allows. It gives a plain
 * number.
 */
static __always_inline __u64 pointer_diff(const void *to, const void *from) {
    __u64 bytes = (__u64)to;
    asm("%0 -= %1" : "+r"(bytes) : "r"(from));
    return bytes;
}

/*
 * The verifier requires every argument of a global function to be set, but clang does not set an
 * unused one.
 */
#define KEEP_ARGUMENT(argument) asm volatile("" ::"r"(argument))

/*
 * Defines name(cursor, a, b), which repeats `cursor = step(cursor, a, b)` until the cursor is 0, at
 * most 32,768 times, and returns the last cursor. Linux 5.10 has no bpf_loop. With three nested
 * global functions, its verifier has to check only 96 iterations.
 */
#define DEFINE_WALK_LEVEL(name, step)                                                              \
    __noinline __u64 name(__u64 cursor, __u64 a, __u64 b) {                                        \
        _Pragma("nounroll") for (int i = 0; i < 32 && cursor; i++) cursor = step(cursor, a, b);    \
        return cursor;                                                                             \
    }
#define DEFINE_WALK(name, step)                                                                    \
    DEFINE_WALK_LEVEL(name##_32, step)                                                             \
    DEFINE_WALK_LEVEL(name##_1024, name##_32)                                                      \
    DEFINE_WALK_LEVEL(name, name##_1024)
