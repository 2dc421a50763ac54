#include "analysis/requests/request_stats.hpp"

#include "base/units.hpp"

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
    sums.traced.add(bucket, static_cast<std::uint64_t>(request.traced.count()));
    if (request.met_stall_or_backlog()) {
        const auto add_share = [&](Buckets& sum, Duration part) {
            sum.add(bucket, static_cast<std::uint64_t>(
                                whole_share * std::clamp(ratio(part, request.traced), 0.0, 1.0)));
        };
        sums.stalled.add(bucket, static_cast<std::uint64_t>(request.stalled.count()));
        add_share(sums.episode_share, request.in_episodes);
        add_share(sums.unread_share, request.unread_in_episodes);
        add_share(sums.max_delay_share, request.max_delay);
    }

    if (request.timed_by_server) {
        latency_with_hidden_wait.add(length + request.hidden_wait);
        began_inside_stall += request.began_inside_stall ? 1 : 0;
    }
}

void RequestStats::merge(const RequestStats& other) {
    source = std::max(source, other.source);
    log_disagrees = log_disagrees || other.log_disagrees;
    latency.merge(other.latency);
    latency_buckets.merge(other.latency_buckets);
    affected.merge(other.affected);
    others.merge(other.others);
    stalled += other.stalled;
    sums.traced.merge(other.sums.traced);
    sums.stalled.merge(other.sums.stalled);
    sums.episode_share.merge(other.sums.episode_share);
    sums.unread_share.merge(other.sums.unread_share);
    sums.max_delay_share.merge(other.sums.max_delay_share);
    latency_with_hidden_wait.merge(other.latency_with_hidden_wait);
    began_inside_stall += other.began_inside_stall;
    unanswered += other.unanswered;
    unpaired += other.unpaired;
    unpaired_affected += other.unpaired_affected;
    unread.merge(other.unread);
}

} // namespace ts
