/*
 * This program sends the stack of the running thread, each time that a CPU's sampling timer fires.
 * It is loaded only with --stacks. It reads return addresses, and nothing else of a stack.
 */
#pragma once

#include "task_identity.h"

#define PROCESS_SLOTS 4096
#define URGENT_SAMPLES 4

const volatile __u64 sample_threshold_bytes = 0;
__u32 lost_samples = 0;

/* A full ring of samples must not cost any record about a stall, so samples have their own. */
struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
    __uint(max_entries, 4096);
} sample_ring SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
    __uint(max_entries, 1);
    __type(key, __u32);
    __type(value, struct ts_sample_record);
} sample_buffers SEC(".maps");

/* CPUs race for a slot, and processes can share one. Both cost only a wake-up. */
struct sampled_process {
    __u32 tag;
    __u32 samples;
};

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(max_entries, PROCESS_SLOTS);
    __type(key, __u32);
    __type(value, struct sampled_process);
} sampled_processes SEC(".maps");

/*
 * The reader must find a process's files before the process exits, so its first samples are urgent.
 * One is not enough, because the first can come before the libraries are loaded.
 */
static __always_inline bool is_urgent(const struct ts_sample_record *record) {
    __u32 index = record->task.pid % PROCESS_SLOTS;
    __u32 tag = record->task.pid ^ record->start_stack ^ record->end_code;
    struct sampled_process *process = bpf_map_lookup_elem(&sampled_processes, &index);
    if (!process)
        return false;
    if (process->tag != tag)
        *process = (struct sampled_process){.tag = tag};
    if (process->samples >= URGENT_SAMPLES)
        return false;
    process->samples++;
    return true;
}

/* Returns the number of addresses. */
static __always_inline __u64 copy_stack(void *context, __u64 *addresses, __u64 flags) {
    __u64 frames = (__u64)bpf_get_stack(context, addresses, TS_MAX_FRAMES * sizeof(__u64), flags) /
                   sizeof(__u64);
    barrier_var(frames);
    return frames <= TS_MAX_FRAMES ? frames : 0;
}

SEC("perf_event")
int sample_stack(void *context) {
    task_addr task = bpf_get_current_task();
    if (!watched[slot_of(READ(task_struct, task, sched_task_group))])
        return 0;
    __u32 key = 0;
    struct ts_sample_record *record = bpf_map_lookup_elem(&sample_buffers, &key);
    if (!record || !fill_task_record(&record->task, task, 0, bpf_get_smp_processor_id(), IN_SAMPLE))
        return 0;

    /* A thread has no program while it exits, and until exec has loaded the new one. */
    __u64 mm = READ(task_struct, task, mm);
    record->start_stack = mm ? READ(mm_struct, mm, start_stack) : 0;
    record->end_code = mm ? READ(mm_struct, mm, end_code) : 0;
    __u64 kernel_frames = copy_stack(context, record->addresses, 0);
    __u64 user_frames =
        record->end_code ? copy_stack(context, record->addresses + kernel_frames, BPF_F_USER_STACK)
                         : 0;
    record->kernel_frames = kernel_frames;
    record->user_frames = user_frames;

    __u64 size = __builtin_offsetof(struct ts_sample_record, addresses) +
                 (kernel_frames + user_frames) * sizeof(__u64);
    bool wakes_reader = is_urgent(record) ||
                        bpf_ringbuf_query(&sample_ring, BPF_RB_AVAIL_DATA) > sample_threshold_bytes;
    if (kernel_frames + user_frames == 0 ||
        bpf_ringbuf_output(&sample_ring, record, size,
                           wakes_reader ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP))
        __sync_fetch_and_add(&lost_samples, 1);
    return 0;
}
