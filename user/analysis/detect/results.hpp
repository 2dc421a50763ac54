// What analysis finds in a stream of events. docs/measuring.md defines each word.
#pragma once

#include "event.hpp"

namespace ts {

struct GroupInfo {
    GroupId id = 0;
    Identity identity;
    Limit limit;
    GroupId merged_into =
        0; // the group whose stalls and stops now cover this one's: see folding.hpp
    bool has_merged_limit = false; // one is shown in this
    bool has_limits_below = false; // known only for pods and containers
};

// `cut` marks what began before the trace, was open at its end, or was interrupted by a loss.

struct Throttle {
    Cpu cpu = 0;
    Time start;
    Time end;
    Duration kernel_time{};
    std::optional<std::uint32_t> runnable; // at its start, if that was seen
    bool truncated = false;
};

struct Stall {
    Time start;
    Time end;
    Duration frozen{};
    std::uint32_t cpus = 0;
    std::uint32_t runnable = 0; // at its start
    bool truncated = false;
};

struct Freeze {
    Time start;
    Time end;
    bool truncated = false;
};

struct Grant {
    Cpu cpu = 0;
    Time time;
    GrantKind kind = GrantKind::slice;
    Duration amount{};
    Duration balance{}; // the queue's, after it
    Duration pool{};    // likewise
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

// One that is `cut` was seen only in part: its budget is unknown, and its sums are of that part.
struct Period {
    Time start;
    Time end;
    PeriodKind kind = PeriodKind::ok;
    Duration budget{};
    Duration debt{}; // that the queues owed as it began
    Duration used{};
    Duration granted{};
    Duration returned{};
    Duration stranded{};
    std::uint32_t peak_runnable = 0;
    std::optional<Duration> exhausted_after;
    std::uint32_t kernel_periods = 1; // more if the timer fired that late
    std::uint32_t kernel_throttled_periods = 0;
    bool limit_written = false;
    bool truncated = false;
};

// `cgroup` is null for the group itself, or if its name was lost.
struct ThreadUsage {
    const event::Usage& usage;
    const std::shared_ptr<const Identity>& cgroup;
    bool in_stalled_period = false;
};

} // namespace ts
