// The one stream between sources and analysis. Events come in time order, are the same on every
// kernel model, and hold all that analysis knows.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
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

struct Label {
    std::string key;
    std::string value;
    bool operator==(const Label&) const = default;
};

// A process whose language sizes its own pool of threads.
struct LanguageRuntime {
    std::string kind; // "go", "jvm" or "node"; "unknown" if the process could not be read
    std::string version;
    std::uint32_t pid = 0;
    std::string comm;
    std::optional<std::uint32_t> threads; // that it will run at once
    std::string reason;                   // for that number, or for not knowing it
    bool follows_limit = false;
    std::uint32_t cpus = 0;      // that it may run on
    std::vector<Label> settings; // only those that bear on `threads`
    bool operator==(const LanguageRuntime&) const = default;
};

// What a group is called, and what runs in it.
struct Identity {
    std::string path;
    std::string name;
    std::vector<Label> labels = {};
    std::vector<LanguageRuntime> runtimes = {};
    bool operator==(const Identity&) const = default;

    // Empty if there is none.
    [[nodiscard]] std::string_view label(std::string_view key) const {
        for (const Label& one : labels) {
            if (one.key == key)
                return one.value;
        }
        return {};
    }
};

// Traces hold the numbers of these. `unknown` is a model that a later release has recorded.
enum class KernelModel : std::uint8_t { classic, task_based, unified, unknown };
enum class GrantKind : std::uint8_t { slice, refill, returned };
enum class SwitchKind : std::uint8_t { woke, ran, preempted, slept, exited };

// Ids are those of the node's own PID namespace, and get reused: `started` tells threads apart.
struct Thread {
    std::uint32_t pid = 0;
    std::uint32_t tid = 0;
    Time started;
    std::string comm;
    bool operator==(const Thread&) const = default;
};

struct CommandResult {
    std::vector<std::string> arguments;
    std::optional<int> exit_status;
    std::optional<int> signal;
    bool ended_by_tracer = false;

    [[nodiscard]] bool failed() const { return !ended_by_tracer && exit_status != 0; }
    bool operator==(const CommandResult&) const = default;
};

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
    bool switches = false;            // whether the stream has Switched events
    bool sees_waits = true;           // else each Usage has only its CPU time
    bool operator==(const Host&) const = default;
};

struct Losses {
    std::uint64_t events = 0;       // records that did not fit in the ring
    std::uint64_t groups = 0;       // groups past a stated limit
    std::uint64_t probe_misses = 0; // runs that the kernel skipped, or that its counters show
    std::uint64_t unstored = 0;     // events missing from a trace: damaged, or never written
    bool operator==(const Losses&) const = default;

    Losses& operator+=(const Losses& more) {
        events += more.events;
        groups += more.groups;
        probe_misses += more.probe_misses;
        unstored += more.unstored;
        return *this;
    }
};

struct QueueState {
    Cpu cpu = 0;
    Duration balance{}; // as last seen
    bool throttled = false;
    std::uint32_t waiting = 0;
    bool operator==(const QueueState&) const = default;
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
    bool operator==(const GroupState&) const = default;
};

// A cgroup that need not be a group: a member of one, or a rival.
struct NamedCgroup {
    GroupId id = 0;
    Identity identity;
    bool operator==(const NamedCgroup&) const = default;
};

// Of one thread, or of several.
struct UsageTimes {
    Duration cpu{};
    Duration stalled{};          // kept off the CPU by this group's limit
    Duration other_limit_wait{}; // by another limit, and not by this
    Duration run_queue_wait{};   // waiting for a CPU, with no limit in the way
    bool operator==(const UsageTimes&) const = default;

    UsageTimes& operator+=(const UsageTimes& more) {
        cpu += more.cpu;
        stalled += more.stalled;
        other_limit_wait += more.other_limit_wait;
        run_queue_wait += more.run_queue_wait;
        return *this;
    }
};

namespace event {

// About the whole stream.

// Starts the stream, and recurs so that analysis can start there instead.
struct Snapshot {
    struct Contents {
        Host host;
        Duration unix_offset{};
        std::vector<GroupState> groups;
        std::vector<NamedCgroup> others = {};
        bool operator==(const Contents&) const = default;
    };
    std::shared_ptr<const Contents> contents;
    bool lead_in = false; // what follows only sets the scene, until a Begin
    bool operator==(const Snapshot& other) const {
        return *contents == *other.contents && lead_in == other.lead_in;
    }
};

struct Begin {
    bool operator==(const Begin&) const = default;
};

// Time has come this far. Adding the offset to a Time gives the wall clock.
struct Clock {
    Duration unix_offset{};
    bool operator==(const Clock&) const = default;
};

// If it `interrupts`, what was open is unknown from here: in the event's group, or in all if none.
struct Loss {
    Losses lost;
    bool interrupts = false;
    bool operator==(const Loss&) const = default;
};

struct End {
    std::optional<CommandResult> command = {};
    bool truncated = false; // a trace that stops without its end
    bool operator==(const End&) const = default;
};

// Comes before the first Usage or Rival that needs it, and again if the name changes.
struct Named {
    std::shared_ptr<const NamedCgroup> cgroup;
    bool operator==(const Named& other) const { return *cgroup == *other.cgroup; }
};

// About one group.

struct Appeared {
    std::shared_ptr<const GroupState> state;
    bool operator==(const Appeared& other) const { return *state == *other.state; }
};

struct Renamed {
    std::shared_ptr<const Identity> identity;
    bool operator==(const Renamed& other) const { return *identity == *other.identity; }
};

struct Removed {
    bool operator==(const Removed&) const = default;
};

struct LimitSet {
    Limit limit;
    Duration pool{};
    bool operator==(const LimitSet&) const = default;
};

// The period timer fired. The first two are what cpu.stat gained.
struct TimerFired {
    std::uint32_t periods = 0;
    std::uint32_t throttled_periods = 0;
    Duration debt{};   // owed by the queues, before the refill
    Duration budget{}; // the pool after it
    bool stays_active = false;
    bool operator==(const TimerFired&) const = default;
};

// CPU time used since the last such event. One comes before each TimerFired.
struct CpuTime {
    Duration used{};
    bool operator==(const CpuTime&) const = default;
};

struct Granted {
    Cpu cpu = 0;
    GrantKind kind = GrantKind::slice;
    Duration amount{};
    Duration balance{}; // of the queue, when it was next seen
    bool operator==(const Granted&) const = default;
};

struct Throttled {
    Cpu cpu = 0;
    bool began_earlier = false;
    bool operator==(const Throttled&) const = default;
};

struct Unthrottled {
    Cpu cpu = 0;
    Duration kernel_time{};
    bool operator==(const Unthrottled&) const = default;
};

// Over all CPUs. Every change is sent while a queue is throttled; otherwise these are samples.
struct Runnable {
    std::uint32_t threads = 0;
    std::uint32_t running = 0;
    bool operator==(const Runnable&) const = default;
};

// How many threads this group's own limit now keeps off one CPU.
struct Waiting {
    Cpu cpu = 0;
    std::uint32_t threads = 0;
    bool operator==(const Waiting&) const = default;
};

// A thread of the group, or of a cgroup below it, woke, got a CPU or left one.
struct Switched {
    std::shared_ptr<const Thread> thread;
    Cpu cpu = 0;
    SwitchKind kind = SwitchKind::woke;
    bool operator==(const Switched& other) const {
        return *thread == *other.thread && cpu == other.cpu && kind == other.kind;
    }
};

// Since its last. These come before each TimerFired. Threads that have been folded together have 0
// for the ids that they do not share.
struct Usage {
    std::shared_ptr<const Thread> thread;
    GroupId member = 0; // the cgroup that it is in
    UsageTimes times;
    bool operator==(const Usage& other) const {
        return *thread == *other.thread && member == other.member && times == other.times;
    }
};

// About how much of the time queued, since the last of these, was behind that cgroup's threads.
struct NeighbourWait {
    GroupId cgroup = 0;
    Duration run_queue_wait{};
    bool operator==(const NeighbourWait&) const = default;
};

} // namespace event

struct Event {
    Time time;
    GroupId group = 0;
    std::variant<event::Snapshot, event::Begin, event::Clock, event::Loss, event::End,
                 event::Appeared, event::Renamed, event::Removed, event::LimitSet,
                 event::TimerFired, event::CpuTime, event::Granted, event::Throttled,
                 event::Unthrottled, event::Runnable, event::Waiting, event::Switched, event::Named,
                 event::Usage, event::NeighbourWait>
        what;
    bool operator==(const Event&) const = default;
};

class EventSink {
public:
    virtual ~EventSink() = default;
    virtual void accept(const Event& event) = 0;
};

} // namespace ts
