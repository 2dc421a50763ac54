/*
 * Each hook on a kernel function comes as an fentry program and as a kprobe, and the reader loads
 * one of the two. A handler gets the function's pointer arguments as addresses. Handlers return 0.
 */
#pragma once

#include "globals.h"

#if defined(__TARGET_ARCH_x86)
struct registers {
    __u64 before[13];
    __u64 second; /* rsi */
    __u64 first;  /* rdi */
};
#elif defined(__TARGET_ARCH_arm64)
struct registers {
    __u64 first;  /* x0 */
    __u64 second; /* x1 */
};
#else
#error "kprobe arguments are known for x86-64 and arm64 only"
#endif

#define ON_ENTRY(function, handler)                                                                \
    SEC("fentry/" #function) int fentry_##function(void **arguments) {                             \
        return handler(address_of(arguments[0]));                                                  \
    }                                                                                              \
    SEC("kprobe") int kprobe_##function(struct registers *registers) {                             \
        return handler(registers->first);                                                          \
    }

/* The second argument is a `void *`, a number to some verifiers and a pointer to others. */
#define ON_ENTRY2(function, handler)                                                               \
    SEC("fentry/" #function) int fentry_##function(void **arguments) {                             \
        return handler(address_of(arguments[0]), read64((__u64)&arguments[1]));                    \
    }                                                                                              \
    SEC("kprobe") int kprobe_##function(struct registers *registers) {                             \
        return handler(registers->first, registers->second);                                       \
    }

#define ON_EXIT(function, handler)                                                                 \
    SEC("fexit/" #function) int fexit_##function(void) {                                           \
        return handler();                                                                          \
    }                                                                                              \
    SEC("kretprobe") int kretprobe_##function(void) {                                              \
        return handler();                                                                          \
    }
