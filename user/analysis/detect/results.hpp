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

// Findings come in the order in which they end.
class Listener {
public:
    virtual ~Listener() = default;

    virtual void on_start(Time /*start*/, const Host& /*host*/) {}
    virtual void on_clock(Duration /*unix_offset*/) {}
    virtual void on_loss(Time /*time*/, const Losses& /*lost*/) {}
    virtual void on_end(Time /*time*/, const event::End& /*end*/) {}

    // Findings up to now have been told. Returns the time after which to be called again, so that
    // a listener can close an interval before the first finding of the next.
    virtual Time on_time(Time /*now*/) { return Time::max(); }

    virtual void on_group(const GroupInfo& /*group*/, Time /*time*/) {} // new, or renamed
    virtual void on_removal(const GroupInfo& /*group*/, Time /*time*/) {}
    virtual void on_limit(const GroupInfo& /*group*/, Time /*time*/) {}
    virtual void on_cpu_time(const GroupInfo& /*group*/, Time /*time*/, Duration /*used*/) {}
    virtual void on_usage(const GroupInfo& /*group*/, Time /*time*/, const ThreadUsage& /*use*/) {}
    virtual void on_neighbour_wait(const GroupInfo& /*group*/,
                                   const event::NeighbourWait& /*neighbour*/,
                                   const std::shared_ptr<const Identity>& /*cgroup*/) {}
    virtual void on_runnable(const GroupInfo& /*group*/, Time /*time*/, std::uint32_t /*threads*/) {
    }
    virtual void on_pool(const GroupInfo& /*group*/, Time /*time*/, Duration /*pool*/) {
    } // refilled
    virtual void on_switch(const GroupInfo& /*group*/, Time /*time*/,
                           const event::Switched& /*switched*/) {}

    virtual void on_throttle(const GroupInfo& /*group*/, const Throttle& /*throttle*/) {}
    virtual void on_stall(const GroupInfo& /*group*/, const Stall& /*stall*/) {}
    virtual void on_freeze(const GroupInfo& /*group*/, const Freeze& /*freeze*/) {}
    virtual void on_grant(const GroupInfo& /*group*/, const Grant& /*grant*/) {}
    virtual void on_period(const GroupInfo& /*group*/, const Period& /*period*/) {}

    // Just before on_time(), for what has begun and not ended. `end` is now.
    virtual void on_open_stall(const GroupInfo& /*group*/, const Stall& /*stall*/,
                               const std::optional<Freeze>& /*freeze*/) {}
};

// Where findings go. The analyzer points it at nobody while events only set the scene.
using ListenerRef = Listener* const&;

} // namespace ts
