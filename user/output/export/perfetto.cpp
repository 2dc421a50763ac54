#include "output/export/perfetto.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "output/common/labels.hpp"
#include "output/json/summary.hpp"

#include <algorithm>
#include <utility>

namespace ts {
namespace {

// The format counts microseconds. Written out by hand, they keep every nanosecond.
std::string microseconds(Duration duration) {
    return format("{}.{:03}", duration.count() / 1000, duration.count() % 1000);
}

// A period can be dated from before the boot.
Time clamped(Time time) {
    return std::max(time, Time());
}

template <typename Finding> std::string details_of(const Finding& finding) {
    Fields fields;
    add_fields(fields, finding);
    return fields_json(fields);
}

} // namespace

void Perfetto::write(const std::string& event) {
    output().write(std::exchange(has_events_, true) ? ",\n" : "\n");
    output().write(event);
}

void Perfetto::name(std::string_view what, Place place, std::string_view text) {
    write(format(R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}}}}})", what,
                 place.process, place.track, json_text(printable(text))));
}

void Perfetto::slice(Place place, std::string_view name, Time start, Time end,
                     const std::string& details) {
    write(format(R"({{"ph":"X","name":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{}}})", name,
                 place.process, place.track, microseconds(clamped(start).time_since_epoch()),
                 microseconds(end - clamped(start)), details));
}

void Perfetto::instant(Place place, std::string_view name, Time time, const std::string& details) {
    write(format(R"({{"ph":"i","s":"{}","name":"{}","pid":{},"tid":{},"ts":{},"args":{}}})",
                 place.process == 0 ? "g" : "t", name, place.process, place.track,
                 microseconds(time.time_since_epoch()), details));
}

void Perfetto::counter(const GroupInfo& group, std::string_view name, Time time,
                       const std::string& value) {
    write(format(R"({{"ph":"C","name":"{}","pid":{},"ts":{},"args":{{{}}}}})", name,
                 processes_.at(group.id).number, microseconds(time.time_since_epoch()), value));
}

Perfetto::Place Perfetto::place(const GroupInfo& group, const std::string& track) {
    Process& process = processes_.at(group.id);
    const auto [found, is_new] = process.tracks.try_emplace(track);
    if (is_new)
        name("thread", {process.number, found->second = ++numbers_}, track);
    return {process.number, found->second};
}

void Perfetto::on_start(Time start, const Host& host) {
    EventView::on_start(start, host);
    output().write(format(
        R"({{"displayTimeUnit":"ms","otherData":{{"host":{},"kernel":{},"start":"{}","unix_offset_ns":{}}},"traceEvents":[)",
        json_text(host.name), json_text(host.kernel),
        format_iso_time(to_wall_time(start, unix_offset())), unix_offset().count()));
}

void Perfetto::on_loss(Time time, const Losses& lost) {
    EventView::on_loss(time, lost);
    for (auto& [id, process] : processes_)
        end_states(process, time);
    instant({}, "loss", time, details_of(lost));
}

void Perfetto::on_end(Time time, const event::End& end) {
    EventView::on_end(time, end);
    for (auto& [id, process] : processes_)
        end_states(process, time);
    if (end.truncated)
        instant({}, "the trace is cut short", time, "{}");
    output().write("\n]}\n");
}

void Perfetto::on_group(const GroupInfo& group, Time time) {
    EventView::on_group(group, time);
    Process& process = processes_[group.id];
    if (process.number == 0)
        process.number = ++numbers_;
    name("process", {process.number, process.number}, group.identity.name);
    // Tracks are shown by number, and these belong on top.
    for (const char* track : {"stalls", "stops", "periods"})
        place(group, track);
}

void Perfetto::on_removal(const GroupInfo& group, Time time) {
    end_states(processes_.at(group.id), time);
    processes_.erase(group.id);
}

void Perfetto::on_limit(const GroupInfo& group, Time time) {
    if (takes(EventType::limit))
        instant(place(group, "limit"), "limit " + format_limit(group.limit), time,
                details_of(group.limit));
}

void Perfetto::on_runnable(const GroupInfo& group, Time time, std::uint32_t threads) {
    counter(group, "runnable", time, format(R"("threads":{})", threads));
}

void Perfetto::on_pool(const GroupInfo& group, Time time, Duration pool) {
    if (wants(EventType::grant))
        counter(group, "pool", time, format(R"("ms":{})", static_cast<double>(pool.count()) / 1e6));
}

void Perfetto::on_throttle(const GroupInfo& group, const Throttle& throttle) {
    if (takes(EventType::throttle))
        slice(place(group, format("CPU {}", throttle.cpu)), "throttle", throttle.start,
              throttle.end, details_of(throttle));
}

void Perfetto::on_stall(const GroupInfo& group, const Stall& stall) {
    if (takes(EventType::stall))
        slice(place(group, "stalls"), "stall", stall.start, stall.end, details_of(stall));
}

void Perfetto::on_freeze(const GroupInfo& group, const Freeze& freeze) {
    if (takes(EventType::freeze))
        slice(place(group, "stops"), "stop", freeze.start, freeze.end, details_of(freeze));
}

void Perfetto::on_grant(const GroupInfo& group, const Grant& grant) {
    if (takes(EventType::grant))
        instant(place(group, format("CPU {}", grant.cpu)), name_of(grant.kind), grant.time,
                details_of(grant));
    on_pool(group, grant.time, grant.pool);
}

void Perfetto::on_period(const GroupInfo& group, const Period& period) {
    // Slices on a track must not overlap, and a period that follows an idle timer can, by a little.
    Time& last_end = processes_.at(group.id).last_period_end;
    if (takes(EventType::period))
        slice(place(group, "periods"), name_of(period.kind),
              std::clamp(period.start, last_end, period.end), period.end, details_of(period));
    last_end = period.end;
}

Perfetto::ThreadTrack& Perfetto::track_of(const GroupInfo& group,
                                          const std::shared_ptr<const Thread>& thread) {
    Process& process = processes_.at(group.id);
    ThreadTrack& track = process.threads[thread->tid];
    if (!track.thread || track.thread->started != thread->started)
        track = {{process.number, ++numbers_}, nullptr, {}};
    if (!track.thread || track.thread->comm != thread->comm)
        name("thread", track.place, format("{} ({})", thread->comm, thread->tid));
    track.thread = thread;
    return track;
}

void Perfetto::end_state(ThreadTrack& track, Time time) {
    if (const auto since = std::exchange(track.since, std::nullopt))
        slice(track.place, track.running ? "running" : "waiting", *since, time,
              format(R"({{"cpu":{}}})", track.cpu));
}

void Perfetto::end_states(Process& process, Time time) {
    for (auto& [tid, track] : process.threads)
        end_state(track, time);
}

void Perfetto::on_switch(const GroupInfo& group, Time time, const event::Switched& switched) {
    if (!takes(EventType::thread_switch))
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

} // namespace ts
