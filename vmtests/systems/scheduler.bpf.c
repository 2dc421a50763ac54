/*
 * This is a minimal sched_ext scheduler. The kernel gives it every ordinary thread, and runs them
 * from one queue in the order in which they came, because no callback decides otherwise.
 */
#define SEC(name) __attribute__((section(name), used))

struct sched_ext_ops {
    void (*enable)(void* task);
    char name[128];
};

/* The kernel needs no callback, but libbpf needs a program. */
SEC("struct_ops/enable") int enable(void) {
    return 0;
}

SEC(".struct_ops") struct sched_ext_ops fifo = {.enable = (void*)enable, .name = "fifo"};

SEC("license") char gpl[] = "GPL";
