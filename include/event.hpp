// The one stream between sources and analysis. Events come in time order, are the same on every
// kernel model, and hold all that analysis knows.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace ts {

using Duration = std::chrono::nanoseconds;
// CLOCK_MONOTONIC on the traced node.
using Time = std::chrono::time_point<std::chrono::steady_clock, Duration>;
using WallTime = std::chrono::time_point<std::chrono::system_clock, Duration>;

// The cgroup's id, which is its directory's inode number.
using GroupId = std::uint64_t;
using Cpu = std::uint32_t;

struct Limit {
    std::optional<Duration> quota;
    Duration period{};
    Duration burst{};
    bool operator==(const Limit&) const = default;
};

struct Identity {
    std::string path;
    std::string name;
    bool operator==(const Identity&) const = default;
};

enum class KernelModel : std::uint8_t { classic, task_based, unified };
enum class GrantKind : std::uint8_t { slice, refill, returned };

struct Host {
    std::string name;
    std::string kernel;
    KernelModel model = KernelModel::classic;
    int cgroup_version = 2;
    Cpu cpus = 0;
    Duration slice{};
    Duration tick{};
    std::vector<std::string> hooks;   // as "fentry:throttle_cfs_rq"
    std::vector<std::string> caveats; // what is less exact, since a better hook was missing
};

struct Losses {
    std::uint64_t events = 0;       // records that did not fit in the ring
    std::uint64_t groups = 0;       // groups past a stated limit
    std::uint64_t probe_misses = 0; // runs that the kernel skipped, or that its counters show
    bool operator==(const Losses&) const = default;

    Losses& operator+=(const Losses& more) {
        events += more.events;
        groups += more.groups;
        probe_misses += more.probe_misses;
        return *this;
    }
};

struct QueueState {
    Cpu cpu = 0;
    Duration balance{}; // as last seen
    bool throttled = false;
    std::uint32_t waiting = 0;
};

struct GroupState {
    GroupId id = 0;
    Identity identity;
    Limit limit;
    Duration pool{};
    bool timer_active = false;
    std::uint32_t runnable = 0;
    std::uint32_t running = 0;
    std::vector<QueueState> queues; // those that are throttled or hold runtime
};

namespace event {

// About the whole stream.

// Starts the stream, and recurs so that analysis can start there instead.
struct Snapshot {
    struct Contents {
        Host host;
        Duration unix_offset{};
        std::vector<GroupState> groups;
    };
    std::shared_ptr<const Contents> contents;
};

// Time has come this far. Adding the offset to a Time gives the wall clock.
struct Clock {
    Duration unix_offset{};
};

// If it `interrupts`, what was open is unknown from here: in the event's group, or in all if none.
struct Loss {
    Losses lost;
    bool interrupts = false;
};

struct End {};

// About one group.

struct Appeared {
    std::shared_ptr<const GroupState> state;
};

struct Renamed {
    std::shared_ptr<const Identity> identity;
};

struct Removed {};

struct LimitSet {
    Limit limit;
    Duration pool{};
};

// The period timer fired. The first two are what cpu.stat gained.
struct TimerFired {
    std::uint32_t periods = 0;
    std::uint32_t throttled_periods = 0;
    Duration debt{};   // owed by the queues, before the refill
    Duration budget{}; // the pool after it
    bool stays_active = false;
};

// CPU time used since the last such event. One comes before each TimerFired.
struct CpuTime {
    Duration used{};
};

struct Granted {
    Cpu cpu = 0;
    GrantKind kind = GrantKind::slice;
    Duration amount{};
};

struct Throttled {
    Cpu cpu = 0;
    bool began_earlier = false;
};

struct Unthrottled {
    Cpu cpu = 0;
    Duration kernel_time{};
};

// Over all CPUs. Every change is sent while a queue is throttled; otherwise these are samples.
struct Runnable {
    std::uint32_t threads = 0;
    std::uint32_t running = 0;
};

// How many threads this group's own limit now keeps off one CPU.
struct Waiting {
    Cpu cpu = 0;
    std::uint32_t threads = 0;
};

} // namespace event

struct Event {
    Time time;
    GroupId group = 0;
    std::variant<event::Snapshot, event::Clock, event::Loss, event::End, event::Appeared,
                 event::Renamed, event::Removed, event::LimitSet, event::TimerFired, event::CpuTime,
                 event::Granted, event::Throttled, event::Unthrottled, event::Runnable,
                 event::Waiting>
        what;
};

class EventSink {
public:
    virtual ~EventSink() = default;
    virtual void accept(const Event& event) = 0;
};

} // namespace ts
