/*
 * This file defines what the probes share with the reader, which is the user-space side: the
 * records in the ring buffer, and the memory that both sides map.
 *
 * A "group" is a task group, and a "queue" is the cfs_rq of one group on one CPU. The "pool" is the
 * runtime that a group has left in its cfs_bandwidth.
 *
 * The fixtures in tests/capture/fixtures hold these records. Record them again if the layout
 * changes.
 */
#ifndef THROTTLESCOPE_RECORDS_H
#define THROTTLESCOPE_RECORDS_H

#include <linux/types.h>

#define TS_MAX_CPUS 1024
#define TS_MAX_DEPTH 32
#define TS_CGROUPS_PER_RUN 16
#define TS_CPU_MARK_BYTES (1 << 20)
#define TS_NAME_BYTES 256
#define TS_WATCH_SLOTS 65536
#define TS_DELAYED_DEQUEUE_SLOTS 4
#define TS_CGROUP_FILTER_SLOTS 4093
#define TS_COMM_BYTES 16
#define TS_SOCKET_OWNER_SLOTS 65536
#define TS_ARRIVAL_BUCKETS 16384
#define TS_MAX_FRAMES 127

/*
 * A thread is reported each time that its CPU time, or its wait time, passes a multiple of 2^bits
 * nanoseconds.
 */
#define TS_CPU_TIME_STEP_BITS 21
#define TS_WAIT_STEP_BITS 22

/* This is the quota of a group that has no limit. */
#define TS_RUNTIME_INF (~0ULL)
/* A queue keeps this many nanoseconds when it returns runtime to the pool. */
#define TS_MIN_CFS_RQ_RUNTIME 1000000

enum ts_kind {
    /* These kinds use struct ts_queue_record. */
    TS_RUNNABLE = 1, /* The record holds only the count of runnable threads. */
    TS_RUNTIME,      /* A return or a partial refill may have changed runtime_remaining. */
    TS_SLICE,        /* The queue took `amount` from the pool. */
    TS_THROTTLE,
    TS_LATE_CHARGE, /* The queue was charged `amount`, which its usage does not show. */
    TS_UNTHROTTLE,  /* unthrottle_cfs_rq was called. `amount` is what cpu.stat gained. */
    TS_QUEUE_STATE, /* A state dump has read the whole state of the queue. */
    /* These kinds use struct ts_thread_record. */
    TS_TASK_THROTTLE,
    TS_MOVE,
    /* This kind uses struct ts_scan_record. */
    TS_RUNNABLE_SCAN,
    /* These kinds use struct ts_bandwidth_record. */
    TS_PERIOD,
    TS_LIMIT,
    TS_BANDWIDTH_STATE, /* A state dump has read the limit and the counters. */
    /* This kind uses struct ts_name_record. */
    TS_NAME,
    /* This kind uses struct ts_task_record. */
    TS_SWITCH,
    /* This kind uses struct ts_usage_record. */
    TS_USAGE,
    /* These kinds use struct ts_header alone. */
    TS_REMOVED,
    TS_OFFLINE,        /* The kernel is about to reset every runtime_remaining on the CPU. */
    TS_TOO_MANY_TASKS, /* A hook has not reported all throttled tasks, because it must be short. */
    /* These kinds use struct ts_socket_record, and come last. */
    TS_SOCKET_ARRIVAL, /* Data arrived while earlier data was still unread. */
    TS_SOCKET_READ,
    TS_SOCKET_WRITE,
    TS_SOCKET_CLOSE,
};

enum ts_flag {
    /* These flags are for queue records. */
    TS_THROTTLED = 1 << 0,
    TS_RUNNING = 1 << 1,
    TS_NO_OTHER_THROTTLED = 1 << 2, /* No other queue of the group was throttled. */
    TS_UNTHROTTLED = 1 << 3,        /* With TS_UNTHROTTLE: the call did unthrottle the queue. */
    /* With TS_UNTHROTTLE: the fallback hook sent it, and `amount` is the group's total. */
    TS_FROM_FALLBACK = 1 << 4,
    /* With TS_RUNTIME: a timer has just distributed the pool to the queues. */
    TS_AFTER_DISTRIBUTION = 1 << 5,
    /* This flag is for TS_MOVE, which can also have TS_RUNNING. */
    TS_TASK_WAS_THROTTLED = 1 << 0,
    /* These flags are for TS_RUNNABLE_SCAN. */
    TS_WITH_USAGE = 1 << 0,
    TS_ANY_THROTTLED = 1 << 1, /* A queue was throttled, so every later change is reported. */
    TS_ALL_CPUS = 1 << 2,      /* The scan read every CPU, and not only the marked ones. */
    TS_WITH_GRANTS = 1 << 3,   /* The group's slices and returns have no records of their own. */
    /* These flags are for TS_USAGE. */
    TS_TASK_DEAD = 1 << 0, /* This is the thread's last record. */
    /* The thread has just moved to the header's cgroup, which is 0 if it is not watched. */
    TS_CHANGED_CGROUP = 1 << 1,
    /* The thread is leaving the header's CPU, where it has just waited. */
    TS_MIGRATED = 1 << 2,
    /* The record comes from a dump of all threads, so the last run may be long ago. */
    TS_FROM_DUMP = 1 << 3,
    /*
     * The thread is migrated while its dequeue is delayed. The kernel will count the rest of its
     * sleep as wait time.
     */
    TS_SCHED_DELAYED = 1 << 4,
    /* This flag is for bandwidth records. */
    TS_TIMER_ACTIVE = 1 << 0,
    /* This flag is for an arrival. The client had not yet received all that the server wrote. */
    TS_REPLY_IN_FLIGHT = 1 << 0,
    /* This flag is for TS_SOCKET_WRITE. The client had already closed its side. */
    TS_CLIENT_CLOSED = 1 << 0,
};

/* Records that one hook sends about one moment have the same time, and are applied together. */
struct ts_header {
    __u64 time; /* The clock is CLOCK_MONOTONIC. */
    __u64 cgroup_id;
    /* This counts the records dropped so far, which shows where a loss happened. */
    __u32 drops;
    __u16 cpu; /* This is the run queue's CPU, not the one that ran the hook. */
    __u8 kind;
    __u8 flags;
};

struct ts_queue_record {
    struct ts_header header;
    /* The kernel's count leaves out throttled tasks, and threads in throttled child groups. */
    __u64 runnable;
    /* A TS_RUNNABLE record ends here. */
    __s64 runtime_remaining;
    /* This is all the CPU time that was ever subtracted from runtime_remaining. */
    __u64 charged;
    __u64 amount;
    /* With TS_UNTHROTTLE, this is when the call returned and `runnable` was read. */
    __u64 exit_time;
};

/*
 * The header holds the thread's nearest limited group and its CPU. With TS_MOVE, it holds the new
 * group and the new CPU.
 */
struct ts_thread_record {
    struct ts_header header;
    __u32 tid;
    __u32 unused;
};

/* A TS_SWITCH record has one of these as its flags. They are in the order of SwitchKind. */
enum ts_switch { TS_WOKE, TS_RAN, TS_PREEMPTED, TS_SLEPT, TS_EXITED };

/* The header holds the thread's own cgroup, whose path has been sent earlier. */
struct ts_task_record {
    struct ts_header header;
    __u32 pid;
    __u32 tid;
    __u64 start_time;
    char comm[TS_COMM_BYTES];
};

/*
 * sum_exec_runtime and run_delay are the kernel's totals over the thread's whole life, so no record
 * depends on an earlier one.
 */
struct ts_usage_record {
    struct ts_task_record task;
    __u64 sum_exec_runtime;
    __u64 run_delay;
    __u64 last_run;  /* This is the part of sum_exec_runtime that the latest run added. */
    __u64 last_wait; /* This is the part of run_delay that the latest wait added. */
    /*
     * If this wait was sampled, this is the cgroup that had the CPU. With TS_CHANGED_CGROUP, it is
     * the cgroup that the thread has left.
     */
    __u64 other_cgroup;
};

/*
 * A slot holds two facts about the cgroup whose id maps to it. Each field is the low half of the id
 * if the fact is true of that cgroup, and 0 at first.
 */
struct ts_cgroup_filter {
    __u32 path_sent; /* The probes have sent the cgroup's path. */
    __u32 muted;     /* The reader wants no records about the cgroup's threads. */
};

struct ts_scanned_queue {
    __u16 cpu;
    __u16 running;
    __u32 runnable;
    __u64 usage; /* This is the CPU time used on this CPU since the cgroup was created. */
};

/* These counts wrap around. */
struct ts_grant_counts {
    __u32 slices;
    __u32 returns;
};

/*
 * A runnable scan reads the queues of one group. The record is followed by a struct
 * ts_scanned_queue for each queue that has a runnable thread, in the order of the CPUs. With
 * TS_WITH_USAGE, the other queues that were read are there too.
 */
struct ts_scan_record {
    struct ts_header header;
    __u64 debt;       /* This adds up each runtime_remaining that is negative. */
    __u64 start_time; /* This is when the first queue was read. */
    __u32 queues;     /* This many queues follow. */
    __u32 serial;     /* The grants are those of the task group with this serial number. */
    struct ts_grant_counts grants;
};

/* These are the three throttling counters of cpu.stat. */
struct ts_counters {
    __u64 throttled_time;
    __u32 nr_periods;
    __u32 nr_throttled;
};

struct ts_bandwidth_record {
    struct ts_header header;
    __u64 address; /* The reader needs the task group's address to ask for a state dump. */
    __u64 quota;
    __u64 period;
    __u64 burst;
    __u64 pool;                /* If there was a refill, this is the pool after it. */
    struct ts_counters before; /* With TS_PERIOD, these were read as the timer fired. */
    struct ts_counters after;
};

/* A name record holds one component of a path. It ends after the name's NUL. */
struct ts_name_record {
    struct ts_header header;
    __u64 parent; /* This is 0 for the root. */
    char name[TS_NAME_BYTES];
};

/*
 * The header holds the cgroup whose thread uses the connection. A position counts the bytes in one
 * direction since the connection began, and wraps around.
 */
struct ts_socket_record {
    struct ts_header header;
    __u64 connection; /* This is unique in practice, and does not reveal an address. */
    __u32 position;   /* This many bytes have now arrived, been read or been written. */
    __u32 round_trip_us;
    /*
     * Only TS_SOCKET_READ fills in the fields below. They describe the first arrival since the
     * previous read, and are 0 if there was none.
     */
    __u64 arrival_time;
    __u32 arrival_position;
    __u32 arrival_unread; /* This many bytes were unread, including those that had just arrived. */
};

/*
 * Samples have a ring buffer of their own, so this record has no kind. It ends after its last
 * address. The kernel's addresses come first, and each part begins with its innermost function.
 */
struct ts_sample_record {
    struct ts_task_record task;
    /* A process gets other values with each program that it runs. /proc/PID/stat shows them too. */
    __u64 start_stack;
    __u64 end_code;
    __u32 kernel_frames;
    __u32 user_frames;
    __u64 addresses[2 * TS_MAX_FRAMES];
};

/* A queue has asked the pool for a slice. The next hook on its CPU reads the slice's size. */
struct ts_pending_slice {
    __u64 time;
    __u64 cfs_rq;
    __s64 runtime_remaining;
    __u64 charged;
    __u64 pool;
};

/* The CPU's run queue lock guards all of this but `requested`. It has its own cache lines. */
struct ts_runqueue {
    union {
        __u64 needs_check; /* If this is not 0, the next switch on this CPU must be examined. */
        struct {
            __u8 active;
            __u8 switches_left; /* This many more switches are examined because of a request. */
            __u8 requested;     /* Any CPU may set this. See lockless.h. */
        };
    };
    __u64 unthrottle_clock; /* This is rq->clock at the last unthrottle on this CPU. */
    struct ts_pending_slice pending_slice;
    __u64 delayed_dequeue_count; /* This counts the delayed_dequeue_queues that are in use. */
    /* A queue's bit is set if it has asked for a slice since it was last empty. */
    __u64 took_slice_mask;
    __u64 percpu_offset;
    /* These queues hold only threads whose dequeue is delayed. */
    __u64 delayed_dequeue_queues[TS_DELAYED_DEQUEUE_SLOTS];
    /* A classic kernel has throttled this queue, and nothing has been reported about it since. */
    __u64 just_throttled;
    __u64 runnable_at_throttle;
    __s64 runtime_at_throttle;
    __u64 running_tg; /* If a watched group has the CPU, this is its offset from `watched`. */
    __u64 unused[14]; /* The size is a power of two, because Linux 5.10 multiplies slowly. */
};

#define TS_RUNS_PER_CPU 2048
#define TS_RUN_HASH_BITS 6
/* The runs of one cgroup on one CPU share an entry if they all lie within this time. */
#define TS_RUN_MERGE_NS 5000000

struct ts_run {
    __u64 cgroup_id;
    __u64 start;
    __u64 end;
    __u64 cpu_time;
};

/* With --sizing, each CPU has one of these. The CPU's run queue lock guards it. */
struct ts_run_log {
    /* These three describe the run in progress. The id is 0 if there is none. */
    __u64 cgroup_id;
    __u64 since;
    __u64 task_clock;
    __u64 count; /* This many entries have ever been written. */
    __u64 unused[4];
    __u32 latest[1 << TS_RUN_HASH_BITS]; /* A hash of a cgroup's id finds two entries. */
    struct ts_run runs[TS_RUNS_PER_CPU];
};

struct ts_cgroup {
    __u64 address;
    __u64 id;
    __u32 limited;
    __u32 throttled; /* The group had a throttled queue when it was listed. */
};

/* A thread is known by its address and its start time, because addresses are reused. */
struct ts_thread_cursor {
    __u64 task;
    __u64 start_time;
};

/* This is where a state dump goes on in its next run. Only the probes use it. */
struct ts_dump_cursor {
    __u64 tg;
    __u64 serial;
    struct ts_thread_cursor process;
    struct ts_thread_cursor thread;
    __u64 cpu;
    __u64 throttled_cfs_rq;
    __u64 limbo; /* This is the cursor of the walk over that queue's throttled tasks, or 0. */
    __u64 time;
};

/*
 * The reader passes one of these commands to the state_dump program as its first argument. The
 * commands about one group take its address and its cgroup id as the next two arguments. The fourth
 * argument is 1 if the program should go on from where its last run stopped.
 */
enum ts_dump_command {
    TS_DUMP_INIT,        /* Finds the addresses of this CPU and of the root group. */
    TS_DUMP_CGROUP_LIST, /* Lists every cgroup, and watches those under a limit. */
    TS_DUMP_GROUP_STATE, /* Sends a group's path, and does what TS_DUMP_COUNTERS does. */
    TS_DUMP_COUNTERS,    /* Sends a group's limit, usage and counters. */
    TS_DUMP_QUEUES,      /* Sends a group's queues and throttled tasks. */
    TS_DUMP_WATCH,       /* Watches a group and its descendants, even if it has no limit. */
    TS_DUMP_THREADS,     /* Sends the usage of each watched thread. */
    TS_DUMP_PATH,        /* Sends only a group's path. */
    TS_DUMP_RUNNING,     /* Starts this CPU's run log with the thread that is running now. */
};

/* No program may run for long, so a command can take many runs. Each run returns one of these. */
enum ts_dump_result {
    TS_NO_SUCH_GROUP,
    TS_FINISHED,
    TS_UNFINISHED,
    TS_CURSOR_GONE, /* The group or thread at which the last run stopped no longer exists. */
};

#endif
