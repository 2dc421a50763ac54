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

/*
 * The probes are built twice. With DIRECT_READS, which needs Linux 6.2, a read is a load of about
 * ten instructions. Without it, a read is a helper call of about 90. Both give 0 for an address
 * that cannot be read.
 */
#ifdef DIRECT_READS
#define READS_DIRECTLY true

/*
 * The reader sets this to a kernel type that begins with a large array of integers. The verifier
 * then takes every load for a number, whatever the field is.
 */
enum reader_constant { ANY_MEMORY_TYPE };

/* `const` lets clang use one cast for all reads of an object. */
extern void *bpf_rdonly_cast(const void *address, __u32 type) __ksym __attribute__((const));

static __always_inline void *memory_at(__u64 address) {
    return bpf_rdonly_cast((void *)address,
                           bpf_core_enum_value(enum reader_constant, ANY_MEMORY_TYPE));
}

/* See LOAD_IN_BRANCH for why the barrier is needed. */
#define LOAD(type, pointer)                                                                        \
    ({                                                                                             \
        __u64 loaded = *(volatile typeof(type) *)(pointer);                                        \
        barrier_var(loaded);                                                                       \
        loaded;                                                                                    \
    })

static __always_inline __u64 read64(__u64 address) {
    return LOAD(__u64, memory_at(address));
}

#define READ(type, address, field)                                                                 \
    (WIDTH(type, field) == 8 ? LOAD(__u64, &((struct type *)memory_at(address))->field)            \
                             : LOAD(__u32, &((struct type *)memory_at(address))->field))

#define READ_BOTH(type, address, field, other, to_field, to_other)                                 \
    ((to_field) = READ(type, address, field), (to_other) = READ(type, address, other))

/* The barrier keeps the offset out of the load, whose size libbpf would compare with the field's.
 */
static __always_inline __u64 read_word_at(__u64 address, __u64 offset) {
    barrier_var(offset);
    return LOAD(__u64, memory_at(address) + offset);
}

static __always_inline void read_16_bytes(void *to, __u64 address, __u32 offset) {
    ((__u64 *)to)[0] = read_word_at(address, offset);
    ((__u64 *)to)[1] = read_word_at(address, offset + 8);
}

#else
#define READS_DIRECTLY false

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

static __always_inline __u64 read_word_at(__u64 address, __u64 offset) {
    return read64(address + offset);
}

static __always_inline void read_16_bytes(void *to, __u64 address, __u32 offset) {
    bpf_probe_read_kernel(to, 16, (void *)(address + offset));
}

#endif

/*
 * Reads a field whose width differs between kernels, or that is a bit field in some of them. On a
 * little-endian machine, the left shift also drops the bytes after the field.
 */
#define FIELD_INFO(type, field, fact) __builtin_preserve_field_info(((struct type *)0)->field, fact)
#define READ_NARROW(type, address, field)                                                          \
    (read_word_at(address, OFFSET(type, field))                                                    \
         << FIELD_INFO(type, field, BPF_FIELD_LSHIFT_U64) >>                                       \
     FIELD_INFO(type, field, BPF_FIELD_RSHIFT_U64))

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

/* Linux 5.10 has no bpf_loop, so the verifier checks each iteration of a loop. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `index` is declared here. */
#define REPEAT(index, times) _Pragma("nounroll") for (__u32 index = 0; index < (times); index++)
