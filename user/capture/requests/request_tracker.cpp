#include "capture/requests/request_tracker.hpp"

#include <utility>

namespace ts {
namespace {

using namespace std::chrono_literals;

// A reply has ended if the server writes nothing more for this long. A server that was throttled
// within two periods gets longer, because a backlog can hold up the rest of a reply.
constexpr Duration quiet_time = 1s;
constexpr Duration quiet_time_if_throttled = 3s;

// A connection's first requests are held back for at most this long.
constexpr Duration hold_time = 1s;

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
        if (member->group && member->last_throttle > now - 2 * member->group->limit.period)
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

void RequestTracker::apply(const ts_socket_record& record) {
    const Time time = time_of(record.header);
    auto found = connections_.find(record.connection);
    if (found == connections_.end()) {
        if (record.header.kind == TS_SOCKET_CLOSE)
            return;
        if (connections_.size() >= max_connections) {
            lost_ += record.arrival_time != 0 ? 1 : 0;
            return;
        }
        const GroupId member = record.header.cgroup_id;
        found =
            connections_
                .emplace(record.connection, Entry{{member, hellos_}, member, ++connections_seen_})
                .first;
        next_expiry_ = std::min(next_expiry_, time + expiry_interval);
    }
    Entry& entry = found->second;
    entry.member = record.header.cgroup_id;
    entry.last_used = time;
    switch (record.header.kind) {
    case TS_SOCKET_ARRIVAL:
        return entry.connection.arrive(record);
    case TS_SOCKET_WRITE:
        return entry.connection.write(record);
    case TS_SOCKET_CLOSE:
        entry.connection.flush(time, results_);
        take_results(entry);
        connections_.erase(found);
        return;
    default:
        entry.connection.read(record, results_);
    }
    take_results(entry);
    if (std::exchange(results_.missed_arrivals, 0) > 0)
        waiting_.push_back(
            {{RequestKind::unanswered, time, time}, entry.member, entry.number, true});
    if (!std::exchange(entry.is_listed, true))
        unreported_.push_back(record.connection);
}

void RequestTracker::take_results(const Entry& entry) {
    for (const TimedRequest& request : results_.requests)
        waiting_.push_back({request, entry.member, entry.number});
    results_.requests.clear();
}

void RequestTracker::reset_after_loss() {
    for (const std::uint64_t id : unreported_) {
        const auto found = connections_.find(id);
        if (found != connections_.end() && found->second.connection.drop_open_request())
            ++lost_;
    }
}

void RequestTracker::emit_due(Time from, Time to) {
    const bool expires = to >= next_expiry_;
    if (expires)
        expire(to);
    for (; !waiting_.empty() && waiting_.front().request.end <= to; waiting_.pop_front()) {
        from = std::max(from, waiting_.front().request.end);
        emit(waiting_.front(), from);
    }
    if (expires || connections_.empty())
        emit_losses(to);
}

void RequestTracker::emit(const Waiting& waiting, Time now) {
    const CgroupNode* member = tree_.find(waiting.member);
    const TimedRequest& timed = waiting.request;
    if (waiting.is_lost) {
        lost_ += member != nullptr && !is_newly_watched(*member, timed.end) ? 1 : 0;
        return;
    }
    // If the stream ends first, a request whose reply came afterwards has no reply.
    const Time end = std::min(timed.end, now);
    const Duration latency = std::max(end - timed.start, Duration());
    event_.time = now;
    auto& request = std::get<event::Request>(event_.what);
    request.kind = end < timed.end && timed.kind == RequestKind::answered ? RequestKind::unanswered
                                                                          : timed.kind;
    request.age = now - end;
    request.latency = latency;
    request.unread = std::clamp(timed.unread, Duration(), latency);
    request.connection = waiting.connection;
    for (; member != nullptr; member = member->parent) {
        event_.group = member->id;
        if (member->group)
            sink_.accept(event_);
    }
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
        entry.connection.expire(quiet_since(tree_.find(entry.member), now), now - hold_time,
                                results_);
        take_results(entry);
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
            take_results(entry);
            next = connections_.erase(next);
        }
    }
    next_expiry_ = connections_.empty() ? Time::max() : now + expiry_interval;
}

void RequestTracker::flush(Time now, const CgroupNode* top) {
    for (const std::uint64_t id : unreported_) {
        const auto found = connections_.find(id);
        if (found != connections_.end() && is_below(tree_.find(found->second.member), top)) {
            found->second.connection.flush(now, results_);
            take_results(found->second);
        }
    }
    std::erase_if(waiting_, [&](const Waiting& waiting) {
        if (!is_below(tree_.find(waiting.member), top))
            return false;
        if (waiting.request.start <= now)
            emit(waiting, now);
        return true;
    });
    emit_losses(now);
}

} // namespace ts
