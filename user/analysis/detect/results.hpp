// These are the results of the analysis. docs/measuring.md defines each word.
#pragma once

#include "domain/sandbox.hpp"

namespace ts {

struct GroupInfo {
    GroupId id = 0;
    Identity identity;
    Limit limit;
    // If this is not 0, that group's stalls and freezes include this group's. See
    // domain/merged_limits.hpp.
    GroupId merged_into = 0;
    bool has_merged_limit = false; // Another group's limit is merged into this group.
    bool has_limits_below = false; // This is known only for pods and containers.
    Sandbox sandbox = Sandbox::none;
};

// `truncated` marks a result that began before the trace, was open at the end of the trace, or was
// interrupted by a loss.

struct Throttle {
    Cpu cpu = 0;
    Time start;
    Time end;
    Duration kernel_time{};
    // This is the count at the start, if the start was seen.
    std::optional<std::uint32_t> runnable;
    bool truncated = false;
};

struct Stall {
    Time start;
    Time end;
    Duration frozen{};
    std::uint32_t cpus = 0;
    std::uint32_t runnable = 0; // This is the count at the start.
    bool truncated = false;
};

struct Freeze {
    Time start;
    Time end;
    bool truncated = false;
};

// An episode lasts from the start of a stall until the group has cleared its backlog. If the group
// stalls again before that, the new stall belongs to the same episode.
struct Episode {
    Time start;
    Time end;
    std::uint64_t stalls = 0;
    Duration stalled{};
    // This counts the requests that overlapped it and have been reported so far. It is unknown if
    // the stream has no requests.
    std::optional<std::uint64_t> requests = {};
    bool truncated = false;
};

// A Request is a request together with what the group's limit did during it.
struct Request {
    RequestKind kind = RequestKind::answered;
    Time start;
    Time end;
    std::optional<Duration> unread = {};
    std::uint64_t connection = 0;

    Duration traced{}; // The stalls are known for this much of its time.
    std::uint64_t stalls = 0;
    bool in_backlog = false; // It overlapped an episode, but none of its stalls.
    Duration stalled{};
    Duration in_episodes{};
    Duration unread_in_episodes{};
    // The limit delayed the request by no more than this. It includes the stalls that built the
    // backlog which the request found.
    Duration max_delay{};

    bool timed_by_server = false;
    // The server may have been unable to see the request for about this long before `start`.
    Duration hidden_wait{};
    bool began_inside_stall = false;

    [[nodiscard]] bool met_stall_or_backlog() const { return stalls > 0 || in_backlog; }
};

struct Grant {
    Cpu cpu = 0;
    Time time;
    GrantKind kind = GrantKind::slice;
    Duration amount{};
    Duration balance{}; // This is the queue's balance after the grant.
    Duration pool{};    // This is the pool after the grant.
};

enum class PeriodKind : std::uint8_t { ok, exhausted, starved };

constexpr std::string_view name_of(PeriodKind kind) {
    switch (kind) {
    case PeriodKind::ok:
        return "ok";
    case PeriodKind::exhausted:
        return "exhausted";
    case PeriodKind::starved:
        return "starved";
    }
    return {};
}

// A truncated period was seen only in part. Its budget is unknown, and its sums cover only that
// part.
struct Period {
    Time start;
    Time end;
    PeriodKind kind = PeriodKind::ok;
    Duration budget{};
    Duration debt{}; // The queues owed this much when the period began.
    Duration used{};
    Duration granted{};
    Duration returned{};
    Duration stranded{};
    std::uint32_t peak_runnable = 0;
    std::optional<Duration> exhausted_after;
    // This is more than 1 if the timer fired whole periods late.
    std::uint32_t kernel_periods = 1;
    std::uint32_t kernel_throttled_periods = 0;
    bool limit_written = false;
    bool truncated = false;
};

struct StackSample {
    Time time;
    const Thread& thread;
    const Stack& stack;
    bool in_stalled_period = false;
    std::size_t samples_in_period = 1; // The group has this many samples in the same period.
};

// `cgroup` is null if the thread is in the group itself, or if the cgroup's name was lost.
struct ThreadUsage {
    const event::Usage& usage;
    const std::shared_ptr<const Identity>& cgroup;
    bool in_stalled_period = false;
};

} // namespace ts
