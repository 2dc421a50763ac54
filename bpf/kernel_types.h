/*
 * This file declares the kernel structs that the probes read, with only the fields that they read.
 * CO-RE finds each offset at load time, so the order of the fields does not matter. A field that
 * some kernels lack is read through an accessor in kernel_differences.h.
 */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct list_head {
    struct list_head *next;
    struct list_head *prev;
};

struct kernfs_node {
    const char *name;
    __u64 id;
};

struct cgroup_subsys {
    int id;
};

struct cgroup_subsys_state {
    int id;
    __u64 serial_nr;
    struct cgroup *cgroup;
    struct cgroup_subsys *ss;
    unsigned int flags;
};

struct cgroup {
    struct cgroup_subsys_state self;
    struct kernfs_node *kn;
    struct cgroup_subsys_state *subsys[1];
};

struct hrtimer {
    __u8 is_soft;
};

struct cfs_bandwidth {
    __s64 period;
    __u64 quota;
    __u64 runtime;
    __u64 burst;
    __u8 period_active;
    struct hrtimer period_timer;
    struct hrtimer slack_timer;
    struct list_head throttled_cfs_rq;
    int nr_periods;
    int nr_throttled;
    __u64 throttled_time;
};

struct task_group {
    struct cgroup_subsys_state css;
    struct sched_entity **se;
    struct cfs_rq **cfs_rq;
    struct task_group *parent;
    struct list_head siblings;
    struct list_head children;
    struct cfs_bandwidth cfs_bandwidth;
};

struct sched_entity {
    __u64 exec_start;
    __u64 sum_exec_runtime;
    __u64 prev_sum_exec_runtime;
    unsigned char sched_delayed;
    struct sched_entity *parent;
    struct cfs_rq *cfs_rq;
};

struct cfs_rq {
    unsigned int nr_running;
    unsigned int nr_queued;
    unsigned int h_nr_running;
    unsigned int h_nr_queued;
    unsigned int h_nr_runnable;
    unsigned int h_nr_delayed;
    struct sched_entity *curr;
    struct sched_entity *h_curr;
    struct rq *rq;
    struct task_group *tg;
    int runtime_enabled;
    __s64 runtime_remaining;
    __u64 throttled_clock;
    int throttled;
    int throttle_count;
    struct list_head throttled_list;
    struct list_head throttled_limbo_list;
};

struct cfs_tg_state {
    struct cfs_rq cfs_rq;
    struct sched_entity se;
};

struct thread_info {
    __u32 cpu;
};

struct sched_info {
    __u64 run_delay;
    __u64 last_queued;
};

struct signal_struct {
    struct list_head thread_head;
};

struct mm_struct {
    unsigned long start_stack;
    unsigned long end_code;
};

struct task_struct {
    unsigned int __state; // NOLINT(bugprone-reserved-identifier): the kernel's name
    long state;
    struct sched_info sched_info;
    struct list_head tasks;
    struct list_head thread_node;
    struct task_struct *group_leader;
    struct signal_struct *signal;
    struct mm_struct *mm;
    struct thread_info thread_info;
    unsigned int cpu;
    int on_rq;
    int prio;
    int pid;
    int tgid;
    int exit_state;
    __u64 start_time;
    char comm[16];
    struct sched_entity se;
    struct task_group *sched_task_group;
    struct list_head throttle_node;
    bool throttled;
};

struct rq {
    unsigned int nr_running;
    struct task_struct *curr;
    __u64 clock;
    __u64 clock_task;
    int cpu;
};

struct sock_common {
    unsigned int skc_hash;
    unsigned char skc_state;
};

struct sock {
    struct sock_common __sk_common; // NOLINT(bugprone-reserved-identifier): the kernel's name
    __u32 sk_max_ack_backlog;
};

struct minmax_sample {
    __u32 v;
};

struct minmax {
    struct minmax_sample s[3];
};

struct tcp_sock {
    __u64 bytes_received;
    __u64 bytes_acked;
    __u32 rcv_nxt;
    __u32 copied_seq;
    __u32 snd_una;
    __u32 write_seq;
    struct minmax rtt_min;
};

struct sk_buff {
    char cb[48];
};

struct tcp_skb_cb {
    __u32 seq;
    __u32 end_seq;
    __u8 tcp_flags;
};

#pragma clang attribute pop

#define CSS_ONLINE (1 << 1)
#define MAX_RT_PRIO 100
#define TASK_DEAD 0x80
#define TCP_ESTABLISHED 1
#define TCP_CLOSE_WAIT 8
#define TCPHDR_FIN 0x01
