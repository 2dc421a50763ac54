// Defines the type number and the fields of each record, for both the encoder and the decoder. Old
// traces must stay readable, so a number is never reused and new fields are added only at the end.
#pragma once

#include "event.hpp"

#include <tuple>

namespace ts::trace {

// This record gives a thread the next number in the chunk. It is not an event.
constexpr std::uint64_t thread_record_type = 1;
// This record gives a frame its number, which holds until the next snapshot. Names are long, so
// they are not repeated in every chunk.
constexpr std::uint64_t frame_record_type = 22;

struct NumberedFrame {
    std::uint64_t number = 0;
    Frame frame;
};

// The type number is 0 for an event that is not stored.
template <typename Payload> inline constexpr std::uint64_t record_type = 0;
template <> inline constexpr std::uint64_t record_type<event::Snapshot> = 2;
template <> inline constexpr std::uint64_t record_type<event::Clock> = 3;
template <> inline constexpr std::uint64_t record_type<event::Loss> = 4;
template <> inline constexpr std::uint64_t record_type<event::End> = 5;
template <> inline constexpr std::uint64_t record_type<event::Appeared> = 6;
template <> inline constexpr std::uint64_t record_type<event::Renamed> = 7;
template <> inline constexpr std::uint64_t record_type<event::Removed> = 8;
template <> inline constexpr std::uint64_t record_type<event::LimitSet> = 9;
template <> inline constexpr std::uint64_t record_type<event::TimerFired> = 10;
template <> inline constexpr std::uint64_t record_type<event::CpuTime> = 11;
template <> inline constexpr std::uint64_t record_type<event::Granted> = 12;
template <> inline constexpr std::uint64_t record_type<event::Throttled> = 13;
template <> inline constexpr std::uint64_t record_type<event::Unthrottled> = 14;
template <> inline constexpr std::uint64_t record_type<event::Runnable> = 15;
template <> inline constexpr std::uint64_t record_type<event::Waiting> = 16;
template <> inline constexpr std::uint64_t record_type<event::Switched> = 17;
template <> inline constexpr std::uint64_t record_type<event::Named> = 18;
template <> inline constexpr std::uint64_t record_type<event::Usage> = 19;
template <> inline constexpr std::uint64_t record_type<event::NeighbourWait> = 20;
template <> inline constexpr std::uint64_t record_type<event::Request> = 21;
template <> inline constexpr std::uint64_t record_type<event::Sample> = 23;
template <> inline constexpr std::uint64_t record_type<event::LostSamples> = 24;

// Matches `Type` with or without const.
template <typename Given, typename Type>
concept Is = std::is_same_v<std::remove_const_t<Given>, Type>;

// clang-format off
auto fields(Is<Limit> auto& x) { return std::tie(x.quota, x.period, x.burst); }
auto fields(Is<Label> auto& x) { return std::tie(x.key, x.value); }
auto fields(Is<Identity> auto& x) { return std::tie(x.path, x.name, x.labels, x.runtimes); }
auto fields(Is<LanguageRuntime> auto& x) {
    return std::tie(x.kind, x.version, x.pid, x.comm, x.threads, x.reason, x.follows_limit, x.cpus,
                    x.settings);
}
auto fields(Is<Thread> auto& x) { return std::tie(x.pid, x.tid, x.started, x.comm); }
auto fields(Is<NumberedFrame> auto& x) {
    return std::tie(x.number, x.frame.function, x.frame.file, x.frame.kind);
}
auto fields(Is<Stack> auto& x) { return std::tie(x.language, x.frames); }
auto fields(Is<Losses> auto& x) {
    return std::tie(x.events, x.groups, x.probe_misses, x.unstored, x.requests);
}
auto fields(Is<QueueState> auto& x) { return std::tie(x.cpu, x.balance, x.throttled, x.waiting); }
auto fields(Is<NamedCgroup> auto& x) { return std::tie(x.id, x.identity); }
auto fields(Is<CommandResult> auto& x) {
    return std::tie(x.arguments, x.exit_status, x.signal, x.ended_by_tracer);
}
auto fields(Is<Host> auto& x) {
    return std::tie(x.name, x.kernel, x.model, x.cgroup_version, x.cpus, x.slice, x.tick, x.hooks,
                    x.caveats, x.switches, x.measures_waits, x.requests, x.sample_interval);
}
auto fields(Is<GroupState> auto& x) {
    return std::tie(x.id, x.identity, x.limit, x.pool, x.timer_active, x.runnable, x.running,
                    x.queues);
}
auto fields(Is<event::Snapshot::Contents> auto& x) {
    return std::tie(x.host, x.unix_offset, x.groups, x.others);
}

auto fields(Is<event::Snapshot> auto& x) { return std::tie(x.contents); }
auto fields(Is<event::Clock> auto& x) { return std::tie(x.unix_offset); }
auto fields(Is<event::Loss> auto& x) { return std::tie(x.lost, x.interrupts); }
auto fields(Is<event::End> auto& x) { return std::tie(x.command, x.truncated); }
auto fields(Is<event::Appeared> auto& x) { return std::tie(x.state); }
auto fields(Is<event::Renamed> auto& x) { return std::tie(x.identity); }
auto fields(Is<event::Removed> auto& /*x*/) { return std::tie(); }
auto fields(Is<event::LimitSet> auto& x) { return std::tie(x.limit, x.pool); }
auto fields(Is<event::TimerFired> auto& x) {
    return std::tie(x.periods, x.throttled_periods, x.debt, x.budget, x.stays_active);
}
auto fields(Is<event::CpuTime> auto& x) { return std::tie(x.used); }
auto fields(Is<event::Granted> auto& x) { return std::tie(x.cpu, x.kind, x.amount, x.balance); }
auto fields(Is<event::Throttled> auto& x) { return std::tie(x.cpu, x.began_earlier); }
auto fields(Is<event::Unthrottled> auto& x) { return std::tie(x.cpu, x.kernel_time); }
auto fields(Is<event::Runnable> auto& x) { return std::tie(x.threads, x.running); }
auto fields(Is<event::Waiting> auto& x) { return std::tie(x.cpu, x.threads); }
auto fields(Is<event::Switched> auto& x) { return std::tie(x.thread, x.cpu, x.kind); }
auto fields(Is<event::Named> auto& x) { return std::tie(x.cgroup); }
auto fields(Is<event::Usage> auto& x) {
    return std::tie(x.thread, x.member, x.times.cpu, x.times.stalled, x.times.other_limit_wait, x.times.run_queue_wait);
}
auto fields(Is<event::NeighbourWait> auto& x) { return std::tie(x.cgroup, x.run_queue_wait); }
auto fields(Is<event::Request> auto& x) {
    return std::tie(x.kind, x.age, x.latency, x.unread, x.connection, x.timed_by_server);
}
auto fields(Is<event::Sample> auto& x) { return std::tie(x.thread, x.stack); }
auto fields(Is<event::LostSamples> auto& x) { return std::tie(x.count); }
// clang-format on

template <typename Type>
concept Structure = requires(Type& value) {
    fields(value);
};

} // namespace ts::trace
