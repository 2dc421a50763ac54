// A RequestTracker keeps the connections that the traced groups serve, and emits their requests.
//
// The records of one connection reach the ring buffer in order, so they are paired as soon as they
// are drained, which saves sorting them. The requests then wait until the stream's time reaches
// them.
#pragma once

#include "capture/requests/connection.hpp"
#include "capture/translate/cgroup_tree.hpp"

#include <deque>

namespace ts {

class RequestTracker {
public:
    // The requests of further connections are counted as lost.
    static constexpr std::size_t max_connections = 100'000;

    RequestTracker(CgroupTree& tree, EventSink& sink) : tree_(tree), sink_(sink) {}

    void apply(const ts_socket_record& record);
    // Forgets what is open, because the records that would continue it may have been dropped.
    void reset_after_loss();

    // Emits the requests that are known to have ended. The stream's time moves from `from` to `to`.
    void advance(Time from, Time to) {
        if (to >= next_expiry_ || !waiting_.empty())
            emit_due(from, to);
    }
    // Emits everything that is open in this cgroup and below it, or everywhere if `top` is null.
    void flush(Time now, const CgroupNode* top = nullptr);

private:
    struct Entry {
        Connection connection;
        GroupId member = 0;
        std::uint64_t number = 0;
        Time last_used = {};
        bool is_listed = false; // The connection is in `unreported_`.
    };
    struct Waiting {
        TimedRequest request;
        GroupId member = 0;
        std::uint64_t connection = 0;
        bool is_lost = false; // Its arrival was missed, and it was read at `request.end`.
    };

    void take_results(const Entry& entry);
    void emit_due(Time from, Time to);
    void expire(Time now);
    void emit(const Waiting& waiting, Time now);
    void emit_losses(Time now);

    CgroupTree& tree_;
    EventSink& sink_;
    std::unordered_map<std::uint64_t, Entry> connections_;
    // These connections may have requests to emit, so idle connections need not be visited.
    std::vector<std::uint64_t> unreported_;
    std::deque<Waiting> waiting_;
    KnownHellos hellos_;
    PairingResults results_;
    Event event_{{}, 0, event::Request{}}; // Reusing it is cheaper than making one each time.
    std::uint64_t connections_seen_ = 0;
    std::uint64_t lost_ = 0;
    Time next_expiry_ = Time::max();
    Time next_eviction_;
};

} // namespace ts
