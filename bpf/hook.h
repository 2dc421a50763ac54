/*
 * Each hook on a kernel function is built both as an fentry program and as a kprobe, and the reader
 * loads one of the two. The handler that they share gets the function's pointer arguments as
 * addresses, and returns 0.
 */
#pragma once

#include "globals.h"

#define ON_ENTRY(function, handler)                                                                \
    SEC("fentry/" #function) int BPF_PROG(fentry_##function, void *object) {                       \
        return handler(address_of(object));                                                        \
    }                                                                                              \
    SEC("kprobe") int BPF_KPROBE(kprobe_##function, __u64 object) {                                \
        return handler(object);                                                                    \
    }

/*
 * This is ON_ENTRY for a function whose second argument is a `void *`. Some verifiers take that for
 * a number and others for a pointer, so the fentry program copies it out of its context.
 */
#define ON_ENTRY2(function, handler)                                                               \
    SEC("fentry/" #function) int BPF_PROG(fentry_##function, void *object) {                       \
        return handler(address_of(object), read64((__u64)&ctx[1]));                                \
    }                                                                                              \
    SEC("kprobe") int BPF_KPROBE(kprobe_##function, __u64 object, __u64 data) {                    \
        return handler(object, data);                                                              \
    }

#define ON_EXIT(function, handler)                                                                 \
    SEC("fexit/" #function) int fexit_##function(void) {                                           \
        return handler();                                                                          \
    }                                                                                              \
    SEC("kretprobe") int kretprobe_##function(void) {                                              \
        return handler();                                                                          \
    }
