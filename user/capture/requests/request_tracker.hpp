// A RequestTracker keeps the connections that the traced groups serve, and emits their requests.
#pragma once

#include "capture/requests/connection.hpp"
#include "capture/translate/cgroup_tree.hpp"

namespace ts {

class RequestTracker {
public:
    // The requests of further connections are counted as lost.
    static constexpr std::size_t max_connections = 100'000;

    RequestTracker(CgroupTree& tree, EventSink& sink) : tree_(tree), sink_(sink) {}

    void apply(CgroupNode& member, const ts_socket_record& record, Time now);

    // Emits the requests whose connections have been quiet for long enough.
    void advance_to(Time now) {
        if (now >= next_expiry_)
            expire(now);
    }
    // Emits everything that is open in this cgroup and below it, or everywhere if `top` is null.
    void flush(Time now, const CgroupNode* top = nullptr);
    // Forgets what is open, because the records that would continue it may have been dropped.
    void reset_after_loss(Time now);

private:
    struct Entry {
        Connection connection;
        GroupId member = 0;
        std::uint64_t number = 0;
        Time last_used = {};
        bool is_listed = false; // The connection is in `unreported_`.
    };

    void expire(Time now);
    void emit_results(const Entry& entry, const CgroupNode* member, Time now);
    void emit_losses(Time now);

    CgroupTree& tree_;
    EventSink& sink_;
    std::unordered_map<std::uint64_t, Entry> connections_;
    // These connections may have requests to emit, so idle connections need not be visited.
    std::vector<std::uint64_t> unreported_;
    KnownHellos hellos_;
    PairingResults results_;
    Event event_{{}, 0, event::Request{}}; // Reusing it is cheaper than making one each time.
    std::uint64_t connections_seen_ = 0;
    std::uint64_t lost_ = 0;
    Time next_expiry_ = Time::max();
    Time next_eviction_;
};

} // namespace ts
