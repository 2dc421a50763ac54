/*
 * These two tables are all that the probes remember about TCP connections. Both have a fixed size,
 * and a new entry replaces an old one, so nothing has to be removed when a connection ends.
 */
#pragma once

#include "task_identity.h"

/*
 * A slot caches which cgroup serves a connection, so that all other connections leave a hook after
 * one look-up. The low 16 bits of the connection's hash choose the slot. From its top, the slot
 * holds the other 16 bits, the socket_generation, and the cgroup's id or 0. It is one word, so that
 * two CPUs cannot mix their entries.
 */
struct socket_owners {
    __u64 slots[TS_SOCKET_OWNER_SLOTS];
};

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(max_entries, 1);
    __type(key, __u32);
    __type(value, struct socket_owners);
} socket_owners SEC(".maps");

/* The reader increases this when the wanted cgroups may have changed. */
__u32 socket_generation;

static __always_inline volatile __u64 *owner_slot(__u32 hash) {
    __u32 key = 0;
    struct socket_owners *owners = bpf_map_lookup_elem(&socket_owners, &key);
    return owners ? &owners->slots[hash & (TS_SOCKET_OWNER_SLOTS - 1)] : 0;
}

/* Returns the slot's value for a connection that no wanted cgroup serves. */
static __always_inline __u64 unwanted_entry(__u32 hash) {
    return (__u64)((hash & 0xffff0000) | (socket_generation & 0xffff)) << 32;
}

/* Returns the cgroup that was last found to serve the connection, or 0. */
static __always_inline __u32 last_known_owner(__u64 entry, __u32 hash) {
    return entry >> 48 == hash >> 16 ? (__u32)entry : 0;
}

/*
 * An arrival waits here until a thread reads the data. Only then is it known which cgroup serves
 * the connection, because the connection may not even have been accepted yet.
 */
struct arrival {
    __u64 connection;
    __u64 time; /* This is 0 if the entry is free. */
    __u32 position;
    __u32 unread : 24;
    __u32 flags : 8;
};

#define ARRIVALS_PER_BUCKET 4
struct arrival_bucket {
    struct arrival entries[ARRIVALS_PER_BUCKET];
};

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(max_entries, TS_ARRIVAL_BUCKETS);
    __type(key, __u32);
    __type(value, struct arrival_bucket);
} arrivals SEC(".maps");

/*
 * Returns the connection's entry. If it has none, this returns a free entry, or else the oldest.
 * The reader counts a request as lost if its arrival has been replaced.
 */
static __always_inline struct arrival *arrival_entry(__u64 connection) {
    __u32 key = (__u32)(connection >> 32) & (TS_ARRIVAL_BUCKETS - 1);
    struct arrival_bucket *bucket = bpf_map_lookup_elem(&arrivals, &key);
    if (!bucket)
        return 0;
    struct arrival *oldest = &bucket->entries[0];
#pragma unroll
    for (int i = 0; i < ARRIVALS_PER_BUCKET; i++) {
        struct arrival *entry = &bucket->entries[i];
        if (entry->connection == connection)
            return entry;
        if (entry->time < oldest->time)
            oldest = entry;
    }
    return oldest;
}
