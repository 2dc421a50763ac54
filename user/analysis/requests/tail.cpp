#include "analysis/requests/tail.hpp"

#include "base/units.hpp"

namespace ts {
namespace {

using enum TailCause;
using enum Tail::Reason;

constexpr std::uint64_t min_requests = 20;
// These are shares of the tail's time.
constexpr double small_share = 0.2;
constexpr double large_share = 0.5;
// If episodes cover this much of the trace, every request meets them, so overlap shows nothing.
constexpr double max_time_in_episodes = 0.7;

std::uint64_t one_percent_of(std::uint64_t count) {
    return (count + 99) / 100;
}

double mean_of_slowest(const Percentiles& latency) {
    const std::uint64_t count = one_percent_of(latency.count());
    return latency.sum_of_largest(count) / static_cast<double>(count);
}

double median_of_slowest(const Percentiles& latency) {
    const std::uint64_t rank = (one_percent_of(latency.count()) + 1) / 2;
    return std::max(latency.sum_of_largest(rank) - latency.sum_of_largest(rank - 1), 1.0);
}

// A proxy outside the limit also sees requests begin during stalls. A frozen server does not.
std::optional<Duration> max_p99_of(const RequestStats& requests, double stalled_time_share) {
    const Percentiles& with_wait = requests.latency_with_hidden_wait;
    const double by_chance = stalled_time_share * static_cast<double>(with_wait.count());
    if (with_wait.count() == 0 || static_cast<double>(requests.began_inside_stall) > by_chance / 2)
        return std::nullopt;
    constexpr double one_millisecond = 1e6;
    const double logged = mean_of_slowest(requests.latency);
    if (mean_of_slowest(with_wait) <= std::max(1.2 * logged, logged + one_millisecond))
        return std::nullopt;
    return with_wait.time_at(99);
}

std::pair<TailCause, Tail::Reason> decide(const Tail& tail, const RequestStats& requests,
                                          double episode_share, double time_in_episodes) {
    if (requests.latency.count() < min_requests)
        return {unclear, too_few_requests};
    if (requests.log_disagrees)
        return {unclear, log_disagrees};
    if (tail.max_p99)
        return {hidden, server_hides_wait};
    if (tail.max_delay_share < small_share)
        return {not_limit, little_delay};

    // This is how much faster the tail would be if it were like that of the other requests.
    const double gain =
        requests.others.count() >= min_requests
            ? 1 - median_of_slowest(requests.others) / median_of_slowest(requests.latency)
            : 1;
    if (gain < small_share)
        return {not_limit, others_as_slow};
    if (gain >= large_share && tail.unread_share >= large_share)
        return {limit, waited_in_socket};
    if (time_in_episodes > max_time_in_episodes)
        return {unclear, always_in_episode};

    // This is 0 if the tail is in episodes only as much as any moment is, and 1 if it always is.
    const double beyond_chance = (episode_share - time_in_episodes) / (1 - time_in_episodes);
    if (beyond_chance < small_share)
        return {not_limit, compared_with_chance};
    return {std::min({beyond_chance, gain, tail.max_delay_share}) >= large_share ? limit
                                                                                 : partly_limit,
            compared_with_chance};
}

} // namespace

std::string_view name_of(TailCause cause) {
    switch (cause) {
    case limit:
        return "limit";
    case partly_limit:
        return "partly_limit";
    case not_limit:
        return "not_limit";
    case unclear:
        return "unclear";
    case hidden:
        return "hidden";
    }
    return {};
}

std::vector<TailCause> all_tail_causes() {
    return {limit, partly_limit, not_limit, unclear, hidden};
}

std::optional<Tail> tail_of(const GroupSummary& group, bool complete) {
    const RequestStats& requests = group.stats.requests;
    if (!requests.has_latency())
        return std::nullopt;
    Tail tail;
    tail.count = one_percent_of(requests.latency.count());
    const auto sum_of = [&](const Buckets& amounts) {
        return requests.latency.sum_for_largest(tail.count, amounts);
    };
    const auto share_of = [&](const Buckets& shares) {
        return sum_of(shares) / RequestStats::whole_share / static_cast<double>(tail.count);
    };
    tail.stalled_share =
        sum_of(requests.sums.stalled) / std::max(sum_of(requests.sums.traced), 1.0);
    tail.chance_share = ratio(group.stats.stalls.total, group.observed);
    tail.max_delay_share = share_of(requests.sums.max_delay_share);
    tail.unread_share = share_of(requests.sums.unread_share);
    tail.max_p99 = max_p99_of(requests, tail.chance_share);

    const double time_in_episodes =
        std::max(tail.chance_share, ratio(group.stats.in_episodes, group.observed));
    std::tie(tail.cause, tail.reason) =
        decide(tail, requests, share_of(requests.sums.episode_share), time_in_episodes);
    // The stalls that slowed the requests may be among what was lost.
    if (tail.cause == not_limit && !complete)
        std::tie(tail.cause, tail.reason) = std::pair(unclear, incomplete_trace);
    return tail;
}

} // namespace ts
