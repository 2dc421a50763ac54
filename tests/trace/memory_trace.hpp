// Builds and replays traces in memory.
#pragma once

#include "stream.hpp"
#include "trace/replay.hpp"
#include "trace/writer.hpp"

namespace ts::trace {

struct MemoryTrace {
    explicit MemoryTrace(const std::vector<Event>& events) {
        Writer writer([&](Chunk chunk) { chunks.push_back(std::move(chunk)); });
        for (const Event& event : events)
            writer.accept(event);
        writer.flush();
    }

    [[nodiscard]] std::string bytes() const {
        std::string all = file_header();
        for (const Chunk& chunk : chunks)
            all += pack(chunk);
        return all;
    }

    std::vector<Chunk> chunks; // The chunks are not compressed.
};

// Replays the trace into the sink, and returns the warnings.
inline std::string replay_bytes(std::string_view bytes, EventSink& sink,
                                const TimeRange& range = {}) {
    std::string warnings;
    ReplayHooks hooks{[&](const std::string& warning) { warnings += warning + "\n"; }};
    hooks.open_again = [&] { return Input::of(bytes); };
    replay(Input::of(bytes), range, sink, hooks);
    return warnings;
}

inline Summary summarise_trace(std::string_view bytes, const TimeRange& range = {},
                               std::string* warnings = nullptr) {
    Aggregator aggregator;
    Analyzer analyzer(aggregator);
    const std::string replay_warnings = replay_bytes(bytes, analyzer, range);
    if (warnings != nullptr)
        *warnings = replay_warnings;
    return aggregator.take_total();
}

inline Event snapshot_of(Duration time, std::vector<GroupState> groups) {
    using Contents = event::Snapshot::Contents;
    return {at(time), 0,
            event::Snapshot{std::make_shared<Contents>(Contents{{}, {}, std::move(groups)})}};
}

// Returns the events of one thread that spins from time 0 under a limit of half a CPU. In each
// period it runs for 50 ms and stalls for 50 ms. There is a snapshot every 2 s and at the end.
inline std::vector<Event> spinning_thread_events(int periods) {
    GroupState state = half_a_cpu();
    std::vector<Event> events{snapshot_of(0ms, {state})};
    state.timer_active = true;
    for (int period = 0; period < periods; ++period) {
        const Time start = at(100ms * period);
        events.insert(events.end(), {{start + 1ms, 1, event::Granted{0, GrantKind::slice, 50ms}},
                                     {start + 50ms, 1, event::Throttled{0}},
                                     {start + 50ms, 1, event::Waiting{0, 1}},
                                     {start + 100ms, 1, event::CpuTime{50ms}},
                                     {start + 100ms, 1, event::TimerFired{1, 1, 0ms, 50ms, true}},
                                     {start + 100ms, 1, event::Unthrottled{0, 50ms}},
                                     {start + 100ms, 1, event::Waiting{0, 0}}});
        if (period % 20 == 19 || period == periods - 1)
            events.push_back(snapshot_of(100ms * (period + 1), {state}));
    }
    events.push_back({at(100ms * periods), 0, event::End{}});
    return events;
}

} // namespace ts::trace
