#include "analysis/requests/request_stats.hpp"

namespace ts {

void RequestStats::add(const Request& request) {
    if (request.unread)
        unread.add(*request.unread);
    if (request.kind == RequestKind::unanswered) {
        ++unanswered;
        return;
    }
    if (request.kind == RequestKind::unpaired) {
        ++unpaired;
        unpaired_affected += request.met_stall_or_backlog() ? 1 : 0;
        return;
    }
    const Duration length = request.end - request.start;
    latency.add(length);
    latency_buckets.add(duration_bucket(length));
    (request.met_stall_or_backlog() ? affected : others).add(length);
    stalled += request.stalls > 0 ? 1 : 0;

    const std::size_t bucket = Percentiles::bucket_of(static_cast<std::uint64_t>(length.count()));
    const auto add_to = [&](Buckets& sum, Duration amount) {
        if (amount > Duration())
            sum.add(bucket, static_cast<std::uint64_t>(amount.count()));
    };
    add_to(sums.latency, length);
    if (request.met_stall_or_backlog()) {
        add_to(sums.stalled, request.stalled);
        add_to(sums.in_episodes, request.in_episodes);
        add_to(sums.unread_in_episodes, request.unread_in_episodes);
        add_to(sums.max_delay, request.max_delay);
    }

    if (request.timed_by_server) {
        latency_with_hidden_wait.add(length + request.hidden_wait);
        began_inside_stall += request.began_inside_stall ? 1 : 0;
    }
}

void RequestStats::merge(const RequestStats& other) {
    source = std::max(source, other.source);
    latency.merge(other.latency);
    latency_buckets.merge(other.latency_buckets);
    affected.merge(other.affected);
    others.merge(other.others);
    stalled += other.stalled;
    sums.latency.merge(other.sums.latency);
    sums.stalled.merge(other.sums.stalled);
    sums.in_episodes.merge(other.sums.in_episodes);
    sums.unread_in_episodes.merge(other.sums.unread_in_episodes);
    sums.max_delay.merge(other.sums.max_delay);
    latency_with_hidden_wait.merge(other.latency_with_hidden_wait);
    began_inside_stall += other.began_inside_stall;
    unanswered += other.unanswered;
    unpaired += other.unpaired;
    unpaired_affected += other.unpaired_affected;
    unread.merge(other.unread);
}

} // namespace ts
