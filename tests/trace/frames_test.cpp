#include "stacks.hpp"
#include "trace/memory_trace.hpp"

namespace ts::trace {
namespace {

// Each chunk of the 6 s has samples of the same function, and there is a snapshot every 2 s.
MemoryTrace sampled_trace() {
    const event::Sample sample = sample_of("main;handle");
    std::vector<Event> events;
    for (const Event& event : spinning_thread_events(60)) {
        if (std::holds_alternative<event::Throttled>(event.what))
            events.push_back({event.time, 1, sample});
        events.push_back(event);
    }
    return MemoryTrace(events);
}

TEST(Frames, AreStoredOnceAfterEachSnapshot) {
    const MemoryTrace trace = sampled_trace();
    EXPECT_GT(trace.chunks.size(), 10U);
    EXPECT_EQ(std::ranges::count_if(
                  trace.chunks,
                  [](const Chunk& one) { return one.bytes.find("handle") != std::string::npos; }),
              3);
    const Summary part =
        summarise_trace(trace.bytes(), {parse_time_spec("3.5s"), parse_time_spec("4.5s"), {}});
    EXPECT_EQ(part.groups.at(0).profile->samples().stalled, 10U);
    EXPECT_EQ(part.lost_samples, 0U);
}

TEST(Frames, ThatAreMissingMakeTheirSamplesCountAsLostUntilTheNextSnapshot) {
    MemoryTrace trace = sampled_trace();
    const Chunk removed = trace.chunks.at(1);
    ASSERT_NE(removed.bytes.find("handle"), std::string::npos);
    trace.chunks.erase(trace.chunks.begin() + 1);
    const Summary total = summarise_trace(trace.bytes());
    EXPECT_EQ(total.groups.at(0).profile->samples().in(), 40U);
    EXPECT_EQ(total.lost_samples, (at(2s) + 50ms - removed.header.last - 1ns) / 100ms);
}

TEST(Frames, KeepTheirNamesWhenThereAreMoreThanAReaderHolds) {
    std::vector<Event> events{snapshot_of(0ms, {half_a_cpu()})};
    const event::Sample first = sample_of("first");
    for (std::size_t i = 0; i < max_frames + 1000; ++i)
        events.push_back({at(1ms), 1, i % 500 == 0 ? first : sample_of(std::to_string(i))});
    events.push_back({at(1ms), 1, first});
    events.push_back({at(2ms), 0, event::End{}});
    EventCollector read;
    replay_bytes(MemoryTrace(events).bytes(), read);
    EXPECT_TRUE(read.events == events);
}

} // namespace
} // namespace ts::trace
