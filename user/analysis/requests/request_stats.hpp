// RequestStats adds up one group's requests, in bounded memory.
#pragma once

#include "analysis/detect/results.hpp"
#include "analysis/summary/histogram.hpp"

namespace ts {

struct RequestStats {
    // If more of the requests than this are unpaired, the latency of the rest would mislead.
    static constexpr double max_unpaired_share = 0.1;

    RequestSource source = RequestSource::none;
    bool log_disagrees = false; // The log's times do not fit the stalls.

    // These cover the answered requests.
    Percentiles latency;
    Buckets latency_buckets;
    Percentiles affected; // This is the latency of those that met a stall or its backlog.
    Percentiles others;
    std::uint64_t stalled = 0;
    // These hold sums for each bucket of `latency`. The first two are times. The others are shares
    // of each request's own time, so that one very long request does not outweigh the rest.
    static constexpr double whole_share = 1e6;
    struct Sums {
        Buckets traced;
        Buckets stalled;
        Buckets episode_share;
        Buckets unread_share;
        Buckets max_delay_share;
    } sums;

    // These cover the answered requests that a server or a proxy has logged.
    Percentiles latency_with_hidden_wait;
    std::uint64_t began_inside_stall = 0;

    std::uint64_t unanswered = 0;
    std::uint64_t unpaired = 0;
    std::uint64_t unpaired_affected = 0;
    Percentiles unread; // This covers every kind.

    void add(const Request& request);
    void merge(const RequestStats& other);

    [[nodiscard]] bool is_empty() const { return latency.count() + unanswered + unpaired == 0; }
    [[nodiscard]] bool has_latency() const {
        return latency.count() > 0 &&
               static_cast<double>(unpaired) <=
                   max_unpaired_share * static_cast<double>(unpaired + latency.count());
    }
};

} // namespace ts
