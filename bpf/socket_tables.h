/*
 * These tables are all that the probes remember about TCP connections. Each has a fixed size,
 * and a new entry replaces an old one, so nothing has to be removed when a connection ends.
 */
#pragma once

#include "task_identity.h"

/* The reader increases this when the wanted cgroups may have changed. */
__u32 socket_generation = 0;

/*
 * This marks the connections that no wanted cgroup serves, so that they leave each hook after one
 * look-up. A connection is known by the hash of its addresses. A collision costs only time.
 */
#define IGNORED_SOCKET_SLOTS 32768
__u32 ignored_sockets[IGNORED_SOCKET_SLOTS] = {};

static __always_inline bool is_ignored(__u32 hash) {
    return ignored_sockets[hash & (IGNORED_SOCKET_SLOTS - 1)] == hash + socket_generation;
}

static __always_inline void ignore(__u32 hash) {
    ignored_sockets[hash & (IGNORED_SOCKET_SLOTS - 1)] = hash + socket_generation;
}

/*
 * A slot caches which cgroup serves a connection. The low 16 bits of the connection's hash choose
 * the slot. From its top, `owner` holds the other 16 bits, the socket_generation, and the cgroup's
 * id. It is one word, so that two CPUs cannot mix their entries.
 */
struct owner_slot {
    volatile __u64 owner;
    /* These sequence numbers were last reported, so that a spare program can skip its record. */
    __u32 copied_seq;
    __u32 write_seq;
};

struct socket_owners {
    struct owner_slot slots[TS_SOCKET_OWNER_SLOTS];
};

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(max_entries, 1);
    __type(key, __u32);
    __type(value, struct socket_owners);
} socket_owners SEC(".maps");

static __always_inline struct owner_slot *owner_slot(__u32 hash) {
    __u32 key = 0;
    struct socket_owners *owners = bpf_map_lookup_elem(&socket_owners, &key);
    return owners ? &owners->slots[hash & (TS_SOCKET_OWNER_SLOTS - 1)] : 0;
}

/* Returns the high half of a slot that is up to date for this connection. */
static __always_inline __u32 owner_tag(__u32 hash) {
    return (hash & 0xffff0000) | (socket_generation & 0xffff);
}

/* Returns the cgroup that was last found to serve the connection, or 0. */
static __always_inline __u32 last_known_owner(__u32 hash) {
    struct owner_slot *slot = owner_slot(hash);
    __u64 entry = slot ? slot->owner : 0;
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
