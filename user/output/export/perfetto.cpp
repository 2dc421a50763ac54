// The Trace Event JSON format that Perfetto opens. Each group is shown as a process with tracks.
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "domain/enum_names.hpp"
#include "output/format.hpp"
#include "output/json/helpers.hpp"

#include <algorithm>
#include <utility>

namespace ts {
namespace {

// The format counts microseconds. Integer arithmetic keeps every nanosecond, which a double would
// not.
std::string microseconds(Duration duration) {
    return format("{}.{:03}", duration.count() / 1000, duration.count() % 1000);
}

// The calculated start of a period can be before the boot.
Time clamped(Time time) {
    return std::max(time, Time());
}

template <typename Result> std::string details_of(const Result& result) {
    json::Json details;
    json::add(details, result);
    return json::ascii(details);
}

std::string json_text(std::string_view bytes) {
    return json::ascii(valid_utf8(bytes));
}

class PerfettoWriter : public EventWriter {
public:
    using EventWriter::EventWriter;

    void on_start(Time start, const Host& host) override;
    void on_loss(Time time, const Losses& lost) override;
    void on_end(Time time, const event::End& end) override;

    void on_group(const GroupInfo& group, Time time) override;
    void on_removal(const GroupInfo& group, Time time) override;
    void on_limit(const GroupInfo& group, Time time) override;
    void on_runnable(const GroupInfo& group, Time time, std::uint32_t threads) override;
    void on_pool(const GroupInfo& group, Time time, Duration pool) override;
    void on_switch(const GroupInfo& group, Time time, const event::Switched& switched) override;
    void on_throttle(const GroupInfo& group, const Throttle& throttle) override;
    void on_stall(const GroupInfo& group, const Stall& stall) override;
    void on_freeze(const GroupInfo& group, const Freeze& freeze) override;
    void on_grant(const GroupInfo& group, const Grant& grant) override;
    void on_period(const GroupInfo& group, const Period& period) override;
    void on_episode(const GroupInfo& group, const Episode& episode) override;
    void on_request(const GroupInfo& group, const Request& request) override;

private:
    // Processes and tracks share one sequence of numbers, as process and thread ids do.
    struct TrackId {
        std::uint64_t process = 0;
        std::uint64_t track = 0;
    };
    struct ThreadTrack {
        TrackId id;
        std::shared_ptr<const Thread> thread;
        std::optional<Time> since; // It is empty while the thread sleeps.
        bool running = false;
        Cpu cpu = 0;
    };
    struct Process {
        std::uint64_t number = 0;
        Time last_period_end;
        std::map<std::string, std::uint64_t> tracks;
        std::map<std::uint32_t, ThreadTrack> threads;
    };

    TrackId track_id(const GroupInfo& group, const std::string& track);
    ThreadTrack& track_of(const GroupInfo& group, const std::shared_ptr<const Thread>& thread);
    void name(std::string_view what, TrackId id, std::string_view text);
    void slice(TrackId id, std::string_view name, Time start, Time end, const std::string& details);
    void instant(TrackId id, std::string_view name, Time time, const std::string& details);
    void counter(const GroupInfo& group, std::string_view name, Time time,
                 const std::string& value);
    void end_state(ThreadTrack& track, Time time);
    void end_states(Process& process, Time time);
    void write(const std::string& event);

    std::map<GroupId, Process> processes_;
    std::uint64_t numbers_ = 0;
    std::uint64_t requests_ = 0;
    bool has_events_ = false;
};

void PerfettoWriter::write(const std::string& event) {
    output().write(std::exchange(has_events_, true) ? ",\n" : "\n");
    output().write(event);
}

void PerfettoWriter::name(std::string_view what, TrackId id, std::string_view text) {
    write(format(R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}}}}})", what,
                 id.process, id.track, json_text(printable(text))));
}

void PerfettoWriter::slice(TrackId id, std::string_view name, Time start, Time end,
                           const std::string& details) {
    write(format(R"({{"ph":"X","name":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{}}})", name,
                 id.process, id.track, microseconds(clamped(start).time_since_epoch()),
                 microseconds(end - clamped(start)), details));
}

void PerfettoWriter::instant(TrackId id, std::string_view name, Time time,
                             const std::string& details) {
    write(format(R"({{"ph":"i","s":"{}","name":"{}","pid":{},"tid":{},"ts":{},"args":{}}})",
                 id.process == 0 ? "g" : "t", name, id.process, id.track,
                 microseconds(time.time_since_epoch()), details));
}

void PerfettoWriter::counter(const GroupInfo& group, std::string_view name, Time time,
                             const std::string& value) {
    write(format(R"({{"ph":"C","name":"{}","pid":{},"ts":{},"args":{{{}}}}})", name,
                 processes_.at(group.id).number, microseconds(time.time_since_epoch()), value));
}

PerfettoWriter::TrackId PerfettoWriter::track_id(const GroupInfo& group, const std::string& track) {
    Process& process = processes_.at(group.id);
    const auto [found, is_new] = process.tracks.try_emplace(track);
    if (is_new)
        name("thread", {process.number, found->second = ++numbers_}, track);
    return {process.number, found->second};
}

void PerfettoWriter::on_start(Time start, const Host& host) {
    EventWriter::on_start(start, host);
    output().write(format(
        R"({{"displayTimeUnit":"ms","otherData":{{"host":{},"kernel":{},"start":"{}","unix_offset_ns":{}}},"traceEvents":[)",
        json_text(host.name), json_text(host.kernel),
        format_iso_time(to_wall_time(start, unix_offset())), unix_offset().count()));
}

void PerfettoWriter::on_loss(Time time, const Losses& lost) {
    EventWriter::on_loss(time, lost);
    for (auto& [id, process] : processes_)
        end_states(process, time);
    instant({}, "loss", time, details_of(lost));
}

void PerfettoWriter::on_end(Time time, const event::End& end) {
    EventWriter::on_end(time, end);
    for (auto& [id, process] : processes_)
        end_states(process, time);
    if (end.truncated)
        instant({}, "the trace is cut short", time, "{}");
    output().write("\n]}\n");
}

void PerfettoWriter::on_group(const GroupInfo& group, Time time) {
    EventWriter::on_group(group, time);
    Process& process = processes_[group.id];
    if (process.number == 0)
        process.number = ++numbers_;
    name("process", {process.number, process.number}, group.identity.name);
    // Perfetto sorts tracks by their numbers, and these three belong at the top.
    for (const char* track : {"stalls", "stops", "periods"})
        track_id(group, track);
}

void PerfettoWriter::on_removal(const GroupInfo& group, Time time) {
    end_states(processes_.at(group.id), time);
    processes_.erase(group.id);
}

void PerfettoWriter::on_limit(const GroupInfo& group, Time time) {
    if (count_if_wanted(EventType::limit))
        instant(track_id(group, "limit"), "limit " + format_limit(group.limit), time,
                details_of(group.limit));
}

void PerfettoWriter::on_runnable(const GroupInfo& group, Time time, std::uint32_t threads) {
    counter(group, "runnable", time, format(R"("threads":{})", threads));
}

void PerfettoWriter::on_pool(const GroupInfo& group, Time time, Duration pool) {
    if (wants(EventType::grant))
        counter(group, "pool", time, format(R"("ms":{})", static_cast<double>(pool.count()) / 1e6));
}

void PerfettoWriter::on_throttle(const GroupInfo& group, const Throttle& throttle) {
    if (count_if_wanted(EventType::throttle))
        slice(track_id(group, format("CPU {}", throttle.cpu)), "throttle", throttle.start,
              throttle.end, details_of(throttle));
}

void PerfettoWriter::on_stall(const GroupInfo& group, const Stall& stall) {
    if (count_if_wanted(EventType::stall))
        slice(track_id(group, "stalls"), "stall", stall.start, stall.end, details_of(stall));
}

void PerfettoWriter::on_freeze(const GroupInfo& group, const Freeze& freeze) {
    if (count_if_wanted(EventType::freeze))
        slice(track_id(group, "stops"), "stop", freeze.start, freeze.end, details_of(freeze));
}

void PerfettoWriter::on_grant(const GroupInfo& group, const Grant& grant) {
    if (count_if_wanted(EventType::grant))
        instant(track_id(group, format("CPU {}", grant.cpu)), name_of(grant.kind), grant.time,
                details_of(grant));
    on_pool(group, grant.time, grant.pool);
}

void PerfettoWriter::on_period(const GroupInfo& group, const Period& period) {
    // Slices on a track must not overlap, but a period that follows an idle timer can overlap a
    // little.
    Time& last_end = processes_.at(group.id).last_period_end;
    if (count_if_wanted(EventType::period))
        slice(track_id(group, "periods"), name_of(period.kind),
              std::clamp(period.start, last_end, period.end), period.end, details_of(period));
    last_end = period.end;
}

void PerfettoWriter::on_episode(const GroupInfo& group, const Episode& episode) {
    if (count_if_wanted(EventType::episode))
        slice(track_id(group, "episodes"), "episode", episode.start, episode.end,
              details_of(episode));
}

// Requests overlap, so they are asynchronous slices. Perfetto stacks those that have the same name.
void PerfettoWriter::on_request(const GroupInfo& group, const Request& request) {
    if (!count_if_wanted(EventType::request))
        return;
    const char* title = request.kind == RequestKind::unpaired ? "unread data"
                        : request.met_stall_or_backlog()      ? "request that met a stall"
                                                              : "request";
    const std::string common =
        format(R"("cat":"request","name":"{}","id2":{{"local":"{:#x}"}},"pid":{})", title,
               ++requests_, processes_.at(group.id).number);
    write(format(R"({{"ph":"b",{},"ts":{},"args":{}}})", common,
                 microseconds(clamped(request.start).time_since_epoch()), details_of(request)));
    write(format(R"({{"ph":"e",{},"ts":{}}})", common,
                 microseconds(clamped(request.end).time_since_epoch())));
}

PerfettoWriter::ThreadTrack& PerfettoWriter::track_of(const GroupInfo& group,
                                                      const std::shared_ptr<const Thread>& thread) {
    Process& process = processes_.at(group.id);
    ThreadTrack& track = process.threads[thread->tid];
    if (!track.thread || track.thread->started != thread->started)
        track = {{process.number, ++numbers_}, nullptr, {}};
    if (!track.thread || track.thread->comm != thread->comm)
        name("thread", track.id, format("{} ({})", thread->comm, thread->tid));
    track.thread = thread;
    return track;
}

void PerfettoWriter::end_state(ThreadTrack& track, Time time) {
    if (const auto since = std::exchange(track.since, std::nullopt))
        slice(track.id, track.running ? "running" : "waiting", *since, time,
              format(R"({{"cpu":{}}})", track.cpu));
}

void PerfettoWriter::end_states(Process& process, Time time) {
    for (auto& [tid, track] : process.threads)
        end_state(track, time);
}

void PerfettoWriter::on_switch(const GroupInfo& group, Time time, const event::Switched& switched) {
    if (!count_if_wanted(EventType::thread_switch))
        return;
    ThreadTrack& track = track_of(group, switched.thread);
    // A thread can be woken before it has left its CPU.
    if (switched.kind == SwitchKind::woke && track.since)
        return;
    end_state(track, time);
    track.running = switched.kind == SwitchKind::ran;
    track.cpu = switched.cpu;
    if (switched.kind == SwitchKind::exited)
        processes_.at(group.id).threads.erase(switched.thread->tid);
    else if (switched.kind != SwitchKind::slept)
        track.since = time;
}

} // namespace

Format perfetto_format() {
    return {.name = "perfetto", .events = make_event_writer<PerfettoWriter>};
}

} // namespace ts
