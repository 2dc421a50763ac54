// This file defines the event stream, which is the only link between the sources and the analysis.
// Events come in time order and are the same on every kernel model. The analysis has no other
// input.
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
// A Time is a value of CLOCK_MONOTONIC on the traced node.
using Time = std::chrono::time_point<std::chrono::steady_clock, Duration>;
using WallTime = std::chrono::time_point<std::chrono::system_clock, Duration>;

// A GroupId is the cgroup's id, which is the inode number of its directory.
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

// A LanguageRuntime is a process whose language chooses the size of its thread pool.
struct LanguageRuntime {
    // docs/json.md lists the kinds. The kind is "unknown" if the process could not be read.
    std::string kind;
    std::string version;
    std::uint32_t pid = 0;
    std::string comm;
    std::optional<std::uint32_t> threads; // It runs this many threads at once.
    std::string reason; // This explains `threads`, or says why the number is unknown.
    bool follows_limit = false;
    std::uint32_t cpus = 0;      // It may run on this many CPUs.
    std::vector<Label> settings; // Only the settings that affect `threads` are listed.
    bool operator==(const LanguageRuntime&) const = default;
};

// An Identity holds a group's names, and the language runtimes that run in it.
struct Identity {
    std::string path;
    std::string name;
    std::vector<Label> labels = {};
    std::vector<LanguageRuntime> runtimes = {};
    bool operator==(const Identity&) const = default;

    // Returns the label's value, or an empty string if there is no such label.
    [[nodiscard]] std::string_view label(std::string_view key) const {
        for (const Label& one : labels) {
            if (one.key == key)
                return one.value;
        }
        return {};
    }
};

// Traces store the numeric values of these enums. `unknown` stands for a kernel model that a later
// release has recorded.
enum class KernelModel : std::uint8_t { classic, task_based, unified, unknown };
enum class GrantKind : std::uint8_t { slice, refill, returned };
enum class SwitchKind : std::uint8_t { woke, ran, preempted, slept, exited };
enum class RequestSource : std::uint8_t { none, sockets, log };
enum class RequestKind : std::uint8_t {
    answered,
    unanswered, // The connection or the trace ended before there was a reply.
    // Data arrived on a connection whose requests overlap, so its reply is unknown. It counts from
    // its arrival until the server read it.
    unpaired,
};

enum class Language : std::uint8_t { native, go, java, node, python, dotnet };
enum class FrameKind : std::uint8_t {
    compiled, // The code is in an ELF file.
    jit,      // The process made the code while it ran.
    kernel,
    // These three say why the process or its file was not read. Such a frame has no function.
    gone,
    forbidden,
    too_slow,
};

struct Frame {
    std::string function;  // This is empty if the name is unknown.
    std::string file = {}; // This is the name of the program or the library, without its folder.
    FrameKind kind = FrameKind::compiled;
    bool operator==(const Frame&) const = default;
};

struct Stack {
    // The kernel follows at most this many frames of a program, and as many of its own.
    static constexpr std::size_t max_depth = 127;
    static constexpr std::size_t max_name_bytes = 512;

    std::vector<std::shared_ptr<const Frame>> frames; // The function that was running comes first.
    Language language = Language::native;
    bool operator==(const Stack& other) const {
        bool is_same = language == other.language && frames.size() == other.frames.size();
        for (std::size_t i = 0; is_same && i < frames.size(); ++i)
            is_same = *frames[i] == *other.frames[i];
        return is_same;
    }
};

// The ids are those of the node's own PID namespace. The kernel reuses ids, so `started` is needed
// to identify a thread.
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
    std::vector<std::string> hooks; // Each hook is written like "fentry:throttle_cfs_rq".
    // These say what is less exact because a fallback hook was used.
    std::vector<std::string> caveats;
    bool switches = false;      // This is true if the stream has Switched events.
    bool measures_waits = true; // If this is false, each Usage has only its CPU time.
    RequestSource requests = RequestSource::none; // This says where Request events come from.
    // Each Sample stands for this much CPU time. It is 0 if stacks were not sampled.
    Duration sample_interval{};
    bool operator==(const Host&) const = default;
};

struct Losses {
    // These records did not fit in the ring buffer, came too late, or could not be measured.
    std::uint64_t events = 0;
    std::uint64_t groups = 0; // These groups exceeded a documented maximum.
    // The kernel skipped these probe runs, or its counters show that they were missed.
    std::uint64_t probe_misses = 0;
    // These events are missing from a trace, because they were damaged or never written.
    std::uint64_t unstored = 0;
    // These requests could not be timed, because a table was full or their arrival was missed.
    std::uint64_t requests = 0;
    bool operator==(const Losses&) const = default;

    Losses& operator+=(const Losses& more) {
        events += more.events;
        groups += more.groups;
        probe_misses += more.probe_misses;
        unstored += more.unstored;
        requests += more.requests;
        return *this;
    }
};

struct QueueState {
    Cpu cpu = 0;
    Duration balance{}; // This is the last balance that was seen.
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
    // Only the queues that are throttled or hold runtime are listed.
    std::vector<QueueState> queues;
    bool operator==(const GroupState&) const = default;
};

// A NamedCgroup need not be a traced group. It can be a member of one, or a noisy neighbour.
struct NamedCgroup {
    GroupId id = 0;
    Identity identity;
    bool operator==(const NamedCgroup&) const = default;
};

// UsageTimes holds the times of one thread, or the sums for several.
struct UsageTimes {
    Duration cpu{};
    Duration stalled{};          // This group's limit kept the thread off the CPU.
    Duration other_limit_wait{}; // Only another limit kept the thread off the CPU.
    Duration run_queue_wait{};   // The thread waited for a CPU, and no limit was the cause.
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

// The following events are about the whole stream.

// A Snapshot starts the stream. It is repeated, so that the analysis can also start later.
struct Snapshot {
    struct Contents {
        Host host;
        Duration unix_offset{};
        std::vector<GroupState> groups;
        std::vector<NamedCgroup> others = {};
        bool operator==(const Contents&) const = default;
    };
    std::shared_ptr<const Contents> contents;
    // If this is true, the events up to the next Begin only build up state, and are not reported.
    bool lead_in = false;
    bool operator==(const Snapshot& other) const {
        return *contents == *other.contents && lead_in == other.lead_in;
    }
};

struct Begin {
    bool operator==(const Begin&) const = default;
};

// A Clock shows that time has advanced. Adding the offset to a Time gives the wall-clock time.
struct Clock {
    Duration unix_offset{};
    bool operator==(const Clock&) const = default;
};

// If a Loss `interrupts`, the state of open throttles, stalls and periods is unknown from here on.
// That applies to the event's group, or to all groups if the event has none.
struct Loss {
    Losses lost;
    bool interrupts = false;
    bool operator==(const Loss&) const = default;
};

struct End {
    std::optional<CommandResult> command = {};
    bool truncated = false; // This is true if the trace stops before its End event.
    // The requests come from a log whose times do not fit the stalls. A trace does not store this.
    bool log_disagrees = false;
    bool operator==(const End&) const = default;
};

// A Named comes before the first Usage or NeighbourWait that refers to the cgroup, and again if the
// name changes.
struct Named {
    std::shared_ptr<const NamedCgroup> cgroup;
    bool operator==(const Named& other) const { return *cgroup == *other.cgroup; }
};

// Lost samples affect only profiles, so they are not among the Losses.
struct LostSamples {
    std::uint64_t count = 0;
    bool operator==(const LostSamples&) const = default;
};

// The following events are about one group.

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

// The period timer fired. The first two members are the increases of the counters in cpu.stat.
struct TimerFired {
    std::uint32_t periods = 0;
    std::uint32_t throttled_periods = 0;
    Duration debt{};   // The queues owed this much before the refill.
    Duration budget{}; // This is the pool after the refill.
    bool stays_active = false;
    bool operator==(const TimerFired&) const = default;
};

// A CpuTime holds the CPU time used since the last CpuTime. One comes before each TimerFired.
struct CpuTime {
    Duration used{};
    bool operator==(const CpuTime&) const = default;
};

struct Granted {
    Cpu cpu = 0;
    GrantKind kind = GrantKind::slice;
    Duration amount{};
    Duration balance{}; // This is the queue's balance when the queue was next seen.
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

// The counts are sums over all CPUs. While a queue is throttled, every change is sent. At other
// times, the events are samples.
struct Runnable {
    std::uint32_t threads = 0;
    std::uint32_t running = 0;
    bool operator==(const Runnable&) const = default;
};

// A Waiting holds the number of threads that this group's own limit now keeps off one CPU.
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

// A Usage holds a thread's times since its last Usage. These events come before each TimerFired. If
// several threads have been combined, the ids that they do not share are 0.
struct Usage {
    std::shared_ptr<const Thread> thread;
    GroupId member = 0; // This is the cgroup that the thread is in.
    UsageTimes times;
    bool operator==(const Usage& other) const {
        return *thread == *other.thread && member == other.member && times == other.times;
    }
};

// A NeighbourWait estimates how much of the group's run-queue latency, since the last such event,
// was spent waiting for the threads of `cgroup`.
struct NeighbourWait {
    GroupId cgroup = 0;
    Duration run_queue_wait{};
    bool operator==(const NeighbourWait&) const = default;
};

// A Request is one exchange with a client of the group, or of a cgroup below it. The end of a reply
// is known only afterwards, so requests can come late, and not in the order in which they ended.
struct Request {
    RequestKind kind = RequestKind::answered;
    Duration age{}; // The request ended this long before the event.
    Duration latency{};
    // Its first byte waited this long in the socket, before the server read it.
    std::optional<Duration> unread = {};
    // Requests with the same number used the same connection. It is 0 if that is unknown.
    std::uint64_t connection = 0;
    // A server or a proxy logged it. If the limit froze that program, its wait is not included.
    bool timed_by_server = false;
    bool operator==(const Request&) const = default;
};

// A Sample says what a thread of the group, or of a cgroup below it, was running at that moment.
struct Sample {
    std::shared_ptr<const Thread> thread;
    std::shared_ptr<const Stack> stack;
    bool operator==(const Sample& other) const {
        return *thread == *other.thread && *stack == *other.stack;
    }
};

} // namespace event

struct Event {
    Time time;
    GroupId group = 0;
    std::variant<event::Snapshot, event::Begin, event::Clock, event::Loss, event::End,
                 event::Appeared, event::Renamed, event::Removed, event::LimitSet,
                 event::TimerFired, event::CpuTime, event::Granted, event::Throttled,
                 event::Unthrottled, event::Runnable, event::Waiting, event::Switched, event::Named,
                 event::Usage, event::NeighbourWait, event::Request, event::Sample,
                 event::LostSamples>
        what;
    bool operator==(const Event&) const = default;
};

class EventSink {
public:
    virtual ~EventSink() = default;
    virtual void accept(const Event& event) = 0;
};

} // namespace ts
