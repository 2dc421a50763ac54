// This decides whether a group's limit is why its slowest requests are slow. docs/requests.md gives
// the same rules.
#pragma once

#include "analysis/summary/summary.hpp"

namespace ts {

enum class TailCause : std::uint8_t { limit, partly_limit, not_limit, unclear, hidden };

// JSON and gates use these names, so they must not change.
std::string_view name_of(TailCause cause);
std::vector<TailCause> all_tail_causes();

// The tail is the slowest 1% of the requests.
struct Tail {
    enum class Reason : std::uint8_t {
        too_few_requests,
        log_disagrees,
        server_hides_wait,
        incomplete_trace,
        little_delay,     // Stalls can explain only a small part of the tail's time.
        others_as_slow,   // Requests that met no stall are slow too.
        waited_in_socket, // The tail spent most of its time unread, in episodes.
        always_in_episode,
        compared_with_chance,
    };

    TailCause cause = TailCause::unclear;
    Reason reason = Reason::too_few_requests;
    std::uint64_t count = 0;
    double stalled_share = 0; // This is a share of their summed latency.
    // A request that has nothing to do with the stalls would still spend this share in them.
    double chance_share = 0;
    // These two are means of the share in each request.
    double max_delay_share = 0;
    double unread_share = 0;
    // This is set if the server's own log leaves out waits in the socket. It is the p99 if every
    // request that the server read after a stall had arrived when that stall began.
    std::optional<Duration> max_p99 = {};
};

// Returns nothing if the group's latency is unknown.
std::optional<Tail> tail_of(const GroupSummary& group, bool complete);

} // namespace ts
