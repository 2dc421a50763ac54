#include "capture/requests/request_tracker.hpp"

#include <utility>

namespace ts {
namespace {

using namespace std::chrono_literals;

// A reply has ended if the server writes nothing more for this long. A server that is being
// throttled gets longer, because a backlog can hold up the rest of a reply.
constexpr Duration quiet_time = 1s;
constexpr Duration quiet_time_if_throttled = 3s;

constexpr Duration expiry_interval = 100ms;
constexpr Duration eviction_interval = 10s;
// The record of a connection's end can be missing, so idle connections are forgotten.
constexpr Duration max_idle_time = 2min;
// Data that is read this soon after a group was first watched may have arrived before that.
constexpr Duration start_up_time = 2s;

bool is_below(const CgroupNode* member, const CgroupNode* top) {
    while (member != nullptr && member != top)
        member = member->parent;
    return member == top;
}

Time quiet_since(const CgroupNode* member, Time now) {
    for (; member != nullptr; member = member->parent) {
        if (member->last_throttle > now - quiet_time)
            return now - quiet_time_if_throttled;
    }
    return now - quiet_time;
}

bool is_newly_watched(const CgroupNode& member, Time now) {
    Time since = Time::max();
    for (const CgroupNode* node = &member; node != nullptr; node = node->parent)
        since = std::min(since, node->watched_since);
    return std::max(since, member.unmuted_at) > now - start_up_time;
}

} // namespace

void RequestTracker::apply(CgroupNode& member, const ts_socket_record& record, Time now) {
    next_expiry_ = std::min(next_expiry_, now + expiry_interval);
    auto found = connections_.find(record.connection);
    const bool is_new = found == connections_.end();
    if (is_new) {
        if (record.header.kind == TS_SOCKET_CLOSE)
            return;
        if (connections_.size() >= max_connections) {
            lost_ += record.arrival_time != 0 ? 1 : 0;
            return;
        }
        found = connections_
                    .emplace(record.connection,
                             Entry{{member.id, hellos_}, member.id, ++connections_seen_})
                    .first;
    }
    Entry& entry = found->second;
    entry.member = member.id;
    entry.last_used = now;
    switch (record.header.kind) {
    case TS_SOCKET_ARRIVAL:
        return entry.connection.arrive(record);
    case TS_SOCKET_WRITE:
        return entry.connection.write(record);
    case TS_SOCKET_CLOSE:
        entry.connection.flush(now, results_);
        emit_results(entry, &member, now);
        connections_.erase(found);
        return;
    default:
        entry.connection.read(record, results_);
    }
    if (std::exchange(results_.missed_arrivals, 0) > 0 && !is_newly_watched(member, now))
        ++lost_;
    emit_results(entry, &member, now);
    if (!std::exchange(entry.is_listed, true))
        unreported_.push_back(record.connection);
}

void RequestTracker::emit_results(const Entry& entry, const CgroupNode* member, Time now) {
    for (const TimedRequest& timed : results_.requests) {
        const Duration latency = std::max(timed.end - timed.start, Duration());
        event_.time = now;
        std::get<event::Request>(event_.what) = {
            timed.kind, std::max(now - timed.end, Duration()), latency,
            std::clamp(timed.unread, Duration(), latency), entry.number};
        for (const CgroupNode* node = member; node != nullptr; node = node->parent) {
            event_.group = node->id;
            if (node->group)
                sink_.accept(event_);
        }
    }
    results_.requests.clear();
}

void RequestTracker::emit_losses(Time now) {
    if (lost_ > 0)
        sink_.accept({now, 0, event::Loss{{.requests = std::exchange(lost_, 0)}}});
}

void RequestTracker::expire(Time now) {
    std::erase_if(unreported_, [&](std::uint64_t id) {
        const auto found = connections_.find(id);
        if (found == connections_.end())
            return true;
        Entry& entry = found->second;
        const CgroupNode* member = tree_.find(entry.member);
        entry.connection.expire(quiet_since(member, now), results_);
        emit_results(entry, member, now);
        entry.is_listed = entry.connection.has_unreported();
        return !entry.is_listed;
    });
    if (now >= next_eviction_) {
        next_eviction_ = now + eviction_interval;
        for (auto next = connections_.begin(); next != connections_.end();) {
            Entry& entry = next->second;
            if (now - entry.last_used < max_idle_time) {
                ++next;
                continue;
            }
            entry.connection.flush(now, results_);
            emit_results(entry, tree_.find(entry.member), now);
            next = connections_.erase(next);
        }
    }
    emit_losses(now);
    next_expiry_ = connections_.empty() ? Time::max() : now + expiry_interval;
}

void RequestTracker::flush(Time now, const CgroupNode* top) {
    for (const std::uint64_t id : unreported_) {
        const auto found = connections_.find(id);
        if (found == connections_.end())
            continue;
        if (const CgroupNode* member = tree_.find(found->second.member); is_below(member, top)) {
            found->second.connection.flush(now, results_);
            emit_results(found->second, member, now);
        }
    }
    emit_losses(now);
}

void RequestTracker::reset_after_loss(Time now) {
    for (const std::uint64_t id : unreported_) {
        const auto found = connections_.find(id);
        if (found != connections_.end() && found->second.connection.drop_open_request())
            ++lost_;
    }
    emit_losses(now);
}

} // namespace ts
