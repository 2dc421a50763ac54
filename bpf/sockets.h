/*
 * These hooks report when data arrives on an accepted TCP connection, and when the server reads and
 * writes. They are loaded only with --requests. They read counters, and never the data itself.
 */
#pragma once

#include "socket_tables.h"

/*
 * A tracepoint or an fentry program has a typed pointer and can load a field directly, which is
 * much cheaper than the helper call that a kprobe needs. `typed` is a constant in each program.
 */
#define FIELD(pointer, field) (typed ? (pointer)->field : BPF_CORE_READ(pointer, field))

static __always_inline struct tcp_sock *tcp_sock_of(struct sock *sk, bool typed) {
    return typed ? bpf_skc_to_tcp_sock(sk) : (struct tcp_sock *)sk;
}

/* In all other states, the server can no longer reply. */
static __always_inline bool can_reply(__u8 state) {
    return state == TCP_ESTABLISHED || state == TCP_CLOSE_WAIT;
}

/*
 * A connection is known by the hash of its addresses and by the client's first sequence number. The
 * hash alone would come back whenever a client reuses a port.
 */
static __always_inline __u64 connection_of(struct tcp_sock *tp, __u32 hash, bool typed) {
    return (__u64)hash << 32 | (FIELD(tp, rcv_nxt) - (__u32)FIELD(tp, bytes_received));
}

static __always_inline void send_socket_record(enum ts_kind kind, __u32 owner, __u64 connection,
                                               __u32 position, __u8 flags) {
    struct ts_socket_record record = {
        .header = {.time = bpf_ktime_get_ns(), .cgroup_id = owner, .kind = kind, .flags = flags},
        .connection = connection,
        .position = position};
    submit(&record.header, sizeof(record));
}

/* `packet` is the control block of a packet that TCP has not processed yet, or 0. */
static __always_inline int on_arrival(struct sock *sk, __u32 hash, __u64 packet, bool typed) {
    /* An accepted socket inherits its listener's backlog. In an outgoing socket, that is 0. */
    if (!FIELD(sk, sk_max_ack_backlog)) {
        ignore(hash);
        return 0;
    }
    __u8 state = FIELD(sk, __sk_common.skc_state);
    struct tcp_sock *tp = tcp_sock_of(sk, typed);
    if (!tp || !can_reply(state))
        return 0;

    /* A FIN takes a sequence number, but is not data. */
    __u32 end = FIELD(tp, rcv_nxt) - (state == TCP_CLOSE_WAIT);
    __u8 flags = 0;
    if (packet) {
        __u32 packet_end = READ(tcp_skb_cb, packet, end_seq) -
                           (READ_NARROW(tcp_skb_cb, packet, tcp_flags) & TCPHDR_FIN);
        if (packet_end == READ(tcp_skb_cb, packet, seq) || (__s32)(packet_end - end) <= 0)
            return 0;
        end = packet_end;
    } else if (FIELD(tp, snd_una) != FIELD(tp, write_seq)) {
        flags = TS_REPLY_IN_FLIGHT;
    }
    __s32 unread = end - FIELD(tp, copied_seq);
    __u64 connection = connection_of(tp, hash, typed);
    __u32 position = end - (__u32)connection;
    struct arrival *entry = arrival_entry(connection);
    if (!entry || unread <= 0)
        return 0;
    if (entry->connection != connection || !entry->time) {
        *entry = (struct arrival){connection, bpf_ktime_get_ns(), position, unread, flags};
    } else if (entry->position != position) {
        __u32 owner = last_known_owner(hash);
        if (owner)
            send_socket_record(TS_SOCKET_ARRIVAL, owner, connection, position, flags);
    }
    return 0;
}

/*
 * An fentry program calls its handler through a function that is not inlined. It then has no
 * registers to save for a connection that it ignores.
 */
static __noinline int on_arrival_typed(struct sock *sk, __u32 hash, __u64 packet) {
    return on_arrival(sk, hash, packet, true);
}

SEC("fentry/tcp_data_ready") int BPF_PROG(fentry_tcp_data_ready, struct sock *sk) {
    __u32 hash = sk->__sk_common.skc_hash;
    return is_ignored(hash) ? 0 : on_arrival_typed(sk, hash, 0);
}

SEC("kprobe") int BPF_KPROBE(kprobe_tcp_data_ready, struct sock *sk) {
    __u32 hash = BPF_CORE_READ(sk, __sk_common.skc_hash);
    return is_ignored(hash) ? 0 : on_arrival(sk, hash, 0, false);
}

/*
 * While a thread has the socket locked, packets go to the socket's backlog. If that thread is
 * throttled, tcp_data_ready comes only after the stall.
 */
SEC("fentry/tcp_add_backlog")
int BPF_PROG(fentry_tcp_add_backlog, struct sock *sk, struct sk_buff *skb) {
    __u32 hash = sk->__sk_common.skc_hash;
    return is_ignored(hash) ? 0 : on_arrival_typed(sk, hash, address_of(skb) + OFFSET(sk_buff, cb));
}

SEC("kprobe") int BPF_KPROBE(kprobe_tcp_add_backlog, struct sock *sk, __u64 skb) {
    __u32 hash = BPF_CORE_READ(sk, __sk_common.skc_hash);
    return is_ignored(hash) ? 0 : on_arrival(sk, hash, skb + OFFSET(sk_buff, cb), false);
}

/* A connection belongs to the cgroup of the thread that reads or writes it. */
__noinline __u32 find_owner(void) {
    return wanted_cgroup_of(bpf_get_current_task(), IN_SOCKET_CALL);
}

/* Returns the wanted cgroup that serves the connection, or 0. */
static __always_inline __u32 owner_of(struct sock *sk, __u32 hash, struct owner_slot *slot,
                                      bool typed) {
    __u64 entry = slot->owner;
    if (entry >> 32 == owner_tag(hash) && (__u32)entry)
        return entry;
    __u32 owner = FIELD(sk, sk_max_ack_backlog) ? find_owner() : 0;
    if (owner)
        slot->owner = (__u64)owner_tag(hash) << 32 | owner;
    else
        ignore(hash);
    return owner;
}

static __noinline int on_read(struct sock *sk, __u32 hash) {
    const bool typed = true;
    struct tcp_sock *tp = tcp_sock_of(sk, typed);
    struct owner_slot *slot = owner_slot(hash);
    if (!tp || !slot)
        return 0;
    __u32 copied_seq = tp->copied_seq;
    if (slot->copied_seq == copied_seq)
        return 0;
    slot->copied_seq = copied_seq;
    struct ts_socket_record record = {
        .header = {.cgroup_id = owner_of(sk, hash, slot, typed), .kind = TS_SOCKET_READ},
        .connection = connection_of(tp, hash, typed),
        .round_trip_us = tp->rtt_min.s[0].v};
    struct arrival *entry = arrival_entry(record.connection);
    if (entry && entry->connection == record.connection && entry->time) {
        record.header.flags = entry->flags;
        record.arrival_time = entry->time;
        record.arrival_position = entry->position;
        record.arrival_unread = entry->unread;
        entry->time = 0;
    }
    /* A client may have reset the connection while its request waited. That request counts. */
    if (!record.header.cgroup_id || (!record.arrival_time && !can_reply(sk->__sk_common.skc_state)))
        return 0;
    record.position = copied_seq - (__u32)record.connection;
    record.header.time = bpf_ktime_get_ns();
    submit(&record.header, sizeof(record));
    return 0;
}

/* The kernel calls this whenever it has copied data from a socket to a program. */
SEC("tp_btf/tcp_rcv_space_adjust")
int BPF_PROG(socket_read, struct sock *sk) {
    __u32 hash = sk->__sk_common.skc_hash;
    return is_ignored(hash) ? 0 : on_read(sk, hash);
}

/*
 * Every way of writing, including sendfile, ends in tcp_push once the data is in the socket. So a
 * write that blocks gets the time at which it finished.
 */
static __always_inline int on_write(struct sock *sk, __u32 hash, bool typed) {
    struct tcp_sock *tp = tcp_sock_of(sk, typed);
    struct owner_slot *slot = owner_slot(hash);
    if (!tp || !slot)
        return 0;
    __u32 write_seq = FIELD(tp, write_seq);
    if (slot->write_seq == write_seq)
        return 0;
    slot->write_seq = write_seq;
    __u32 owner = owner_of(sk, hash, slot, typed);
    if (!owner)
        return 0;
    __u32 written = FIELD(tp, bytes_acked) + write_seq - FIELD(tp, snd_una);
    __u8 flags = FIELD(sk, __sk_common.skc_state) == TCP_CLOSE_WAIT ? TS_CLIENT_CLOSED : 0;
    send_socket_record(TS_SOCKET_WRITE, owner, connection_of(tp, hash, typed), written, flags);
    return 0;
}

static __noinline int on_write_typed(struct sock *sk, __u32 hash) {
    return on_write(sk, hash, true);
}

SEC("fentry/tcp_push") int BPF_PROG(fentry_tcp_push, struct sock *sk) {
    __u32 hash = sk->__sk_common.skc_hash;
    return is_ignored(hash) ? 0 : on_write_typed(sk, hash);
}

SEC("kprobe") int BPF_KPROBE(kprobe_tcp_push, struct sock *sk) {
    __u32 hash = BPF_CORE_READ(sk, __sk_common.skc_hash);
    return is_ignored(hash) ? 0 : on_write(sk, hash, false);
}

/*
 * If the kernel preempts a thread inside a program, every other thread on that CPU skips the
 * program until the thread runs again. So on such a kernel, reads and writes have a second program.
 */
SEC("tp_btf/tcp_rcv_space_adjust")
int BPF_PROG(spare_read, struct sock *sk) {
    __u32 hash = sk->__sk_common.skc_hash;
    return is_ignored(hash) ? 0 : on_read(sk, hash);
}

SEC("fentry/tcp_push") int BPF_PROG(spare_write, struct sock *sk) {
    __u32 hash = sk->__sk_common.skc_hash;
    return is_ignored(hash) ? 0 : on_write_typed(sk, hash);
}

SEC("tp_btf/tcp_destroy_sock")
int BPF_PROG(socket_close, struct sock *sk) {
    const bool typed = true;
    __u32 hash = sk->__sk_common.skc_hash;
    __u32 owner = is_ignored(hash) ? 0 : last_known_owner(hash);
    struct tcp_sock *tp = owner ? tcp_sock_of(sk, typed) : 0;
    if (tp)
        send_socket_record(TS_SOCKET_CLOSE, owner, connection_of(tp, hash, typed), 0, 0);
    return 0;
}
