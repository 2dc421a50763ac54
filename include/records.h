/* What the probes and the reader share: the ring's records, and the memory that both map. */
#ifndef THROTTLESCOPE_RECORDS_H
#define THROTTLESCOPE_RECORDS_H

#include <linux/types.h>

#define TS_MAX_CPUS 1024
#define TS_MAX_DEPTH 32
#define TS_MAX_CGROUPS 16384
#define TS_NAME_BYTES 256
#define TS_WATCH_SLOTS 65536
#define TS_DELAYED_DEQUEUE_SLOTS 4
#define TS_CGROUP_FILTER_SLOTS 4093
#define TS_COMM_BYTES 16

/* A thread is reported each time that its CPU time, or its time waiting, passes a multiple of
 * 2^this. */
#define TS_CPU_TIME_STEP_BITS 21
#define TS_WAIT_STEP_BITS 22

/* The kernel's RUNTIME_INF. */
#define TS_RUNTIME_INF (~0ULL)
/* What a queue keeps when it returns runtime: the kernel's min_cfs_rq_runtime. */
#define TS_MIN_CFS_RQ_RUNTIME 1000000

enum ts_kind {
    /* struct ts_queue_record */
    TS_RUNNABLE = 1, /* who is on the queue */
    TS_RUNTIME,      /* its balance, where a return or a partial refill may have changed it */
    TS_SLICE,        /* it took `amount` from the pool */
    TS_THROTTLE,
    TS_LATE_CHARGE, /* it was charged `amount` that its usage does not show */
    TS_UNTHROTTLE,  /* a call to unthrottle it; `amount` is what cpu.stat gained */
    TS_QUEUE_STATE, /* all of its state, read on the reader's request */
    /* struct ts_thread_record */
    TS_TASK_THROTTLE,
    TS_MOVE,
    /* struct ts_census_record */
    TS_RUNNABLE_SCAN,
    /* struct ts_bandwidth_record */
    TS_PERIOD,
    TS_LIMIT,
    TS_BANDWIDTH_STATE, /* on the reader's request */
    /* struct ts_name_record */
    TS_NAME,
    /* struct ts_task_record */
    TS_SWITCH,
    /* struct ts_usage_record */
    TS_USAGE,
    /* struct ts_header alone */
    TS_REMOVED,
    TS_OFFLINE, /* the kernel is about to reset every balance on the CPU */
};

enum ts_flag {
    /* Queue records. */
    TS_THROTTLED = 1 << 0,
    TS_RUNNING = 1 << 1,
    TS_NO_OTHER_THROTTLED = 1 << 2, /* no other queue of the group was throttled */
    TS_UNTHROTTLED = 1 << 3,        /* TS_UNTHROTTLE: the call did release the queue */
    TS_FROM_FALLBACK =
        1 << 4, /* TS_UNTHROTTLE from the fallback hook; `amount` is the group's total */
    TS_AFTER_DISTRIBUTION = 1 << 5, /* TS_BALANCE: a timer has just handed out the pool */
    /* TS_MOVE, which also has TS_RUNNING */
    TS_TASK_WAS_THROTTLED = 1 << 0,
    /* TS_CENSUS */
    TS_WITH_USAGE = 1 << 0,
    TS_ANY_THROTTLED = 1 << 1, /* a queue was throttled, so every later change is reported */
    /* TS_USAGE */
    TS_TASK_DEAD = 1 << 0, /* the thread's last */
    TS_CHANGED_CGROUP =
        1 << 1, /* it has just come to the header's cgroup, which may be 0 for "another" */
    TS_MIGRATED = 1 << 2,      /* it is leaving the header's CPU, where it has just waited */
    TS_FROM_DUMP = 1 << 3,     /* from a survey of all threads, so its last run may be long past */
    TS_SCHED_DELAYED = 1 << 4, /* the kernel is about to count the rest of its sleep as waiting */
    /* Bandwidth records. */
    TS_TIMER_ACTIVE = 1 << 0,
};

/* Records that one hook sends for one moment share their time, and are applied together. */
struct ts_header {
    __u64 time;      /* CLOCK_MONOTONIC */
    __u64 cgroup_id; /* the cgroup's id */
    __u32 drops;     /* records dropped before this one, which places a loss in the stream */
    __u16 cpu;       /* the run queue's CPU, not the one that ran the hook */
    __u8 kind;
    __u8 flags;
};

struct ts_queue_record {
    struct ts_header header;
    __u64 runnable; /* as the kernel counts: without parked threads or throttled descendants */
    /* A TS_OCCUPANCY record ends here. */
    __s64 runtime_remaining;
    __u64 charged; /* all the CPU time ever taken from the balance */
    __u64 amount;
    __u64 exit_time; /* TS_UNTHROTTLE: when the call returned, and so when `runnable` was read */
};

/* The header names the thread's nearest limited group and its CPU; for TS_MOVE, the new ones. */
struct ts_thread_record {
    struct ts_header header;
    __u32 tid;
    __u32 unused;
};

/* The flags of a TS_SWITCH record, in the order of SwitchKind. */
enum ts_switch { TS_WOKE, TS_RAN, TS_PREEMPTED, TS_SLEPT, TS_EXITED };

/* The header names the thread's own cgroup, whose path has been sent before. */
struct ts_task_record {
    struct ts_header header;
    __u32 pid;
    __u32 tid;
    __u64 start_time;
    char comm[TS_COMM_BYTES];
};

/* The first two are the kernel's totals over the thread's life, so no record depends on another. */
struct ts_usage_record {
    struct ts_task_record task;
    __u64 sum_exec_runtime;
    __u64 run_delay;
    __u64 last_run;  /* how much of `ran` was in one go, just now */
    __u64 last_wait; /* likewise */
    /* If this wait was sampled, the cgroup that had the CPU. With TS_REGROUPED, the one it has
     * left. */
    __u64 other_cgroup;
};

/* What is known of the cgroup whose id falls on this slot. Each holds the id's low half, or 0. */
struct ts_cgroup_filter {
    __u32 path_sent; /* the probes have sent its path */
    __u32 muted;     /* the reader wants nothing about its threads */
};

#define TS_SCAN_RUNNING 0x8000
#define TS_SCAN_COUNT_MASK 0x7fff

/* The group on every CPU at once. The record ends after `cpus` entries of `queues`. */
struct ts_scan_record {
    struct ts_header header;
    __u64 usage;      /* CPU time since the cgroup was made */
    __u64 debt;       /* the negative balances, added up */
    __u64 start_time; /* when the first queue was read */
    __u16 cpus;       /* entries that follow */
    __u16 cpus_read;  /* how many of those could be read */
    __u16 queues[TS_MAX_CPUS];
};

/* cpu.stat's three counters. */
struct ts_counters {
    __u64 throttled_time;
    __u32 nr_periods;
    __u32 nr_throttled;
};

struct ts_bandwidth_record {
    struct ts_header header;
    __u64 address; /* of the task group, to ask about it later */
    __u64 quota;
    __u64 period;
    __u64 burst;
    __u64 pool;                /* after the refill, if there was one */
    struct ts_counters before; /* TS_PERIOD: when the timer fired */
    struct ts_counters after;
};

/* One component of a path. The record ends after the name's NUL. */
struct ts_name_record {
    struct ts_header header;
    __u64 parent; /* 0 for the root */
    char name[TS_NAME_BYTES];
};

/* A slice that was asked for, and whose size is read at the next hook on that run queue. */
struct ts_pending_slice {
    __u64 time;
    __u64 cfs_rq;
    __s64 runtime_remaining;
    __u64 charged;
    __u64 pool;
};

/* Guarded by the CPU's run queue lock, and on cache lines of its own. */
struct ts_runqueue {
    union {
        __u64 needs_check; /* the next switch here must be looked at */
        struct {
            __u8 active;
            __u8 incoming_switches; /* for this many switches, a thread may be on its way here */
        };
    };
    __u64 unthrottle_clock; /* the run queue's clock at the last unthrottle here */
    struct ts_pending_slice pending_slice;
    __u64 delayed_dequeue_count; /* how many of `lingering` are in use */
    __u64 took_slice_mask; /* a bit for each queue that has taken a slice since it was last empty */
    __u64 percpu_offset;
    __u64 delayed_dequeue_queues[TS_DELAYED_DEQUEUE_SLOTS]; /* queues that hold only delayed
                                                               sleepers */
    __u64 unused[2];
};

struct ts_cgroup {
    __u64 address;
    __u64 id;
    __u64 limited;
};

/* What the reader asks of the survey program, as its first argument. */
enum ts_dump_command {
    TS_DUMP_INIT,        /* learn the addresses of this CPU and of the root group */
    TS_DUMP_CGROUP_LIST, /* list every cgroup, and watch those under a limit */
    TS_DUMP_GROUP_STATE, /* address, id: send its name, limit, queues and parked threads */
    TS_DUMP_COUNTERS,    /* address, id: send its usage and counters */
    TS_DUMP_WATCH,       /* address, id: watch it and all below, though it may have no limit */
    TS_DUMP_THREADS,     /* count, turn: send the usage of each watched thread whose id % count is
                              turn */
};

#endif
