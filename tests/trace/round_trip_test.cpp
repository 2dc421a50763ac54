#include "trace/async_writer.hpp"
#include "trace/memory_trace.hpp"

#include <zlib.h>

#include <future>
#include <random>

namespace ts::trace {
namespace {

// Generates values of every width. Each event is built here field by field, so the test fails if
// the schema omits a field.
class RandomValues {
public:
    explicit RandomValues(unsigned seed) : random_(seed) {}

    std::uint64_t below(std::uint64_t bound) { return random_() % bound; }
    std::uint64_t wide() { return random_() >> below(64); }
    std::uint32_t narrow() { return static_cast<std::uint32_t>(wide()); }
    bool flag() { return below(2) == 0; }
    Cpu cpu() { return static_cast<Cpu>(below(max_cpus)); }
    Duration length() { return Duration(static_cast<Duration::rep>(wide() >> 3U) + 1); }
    Duration any_length() { return flag() ? length() : -length(); }
    std::string text() {
        std::string bytes(below(flag() ? 8 : 300), '\0');
        for (char& byte : bytes)
            byte = static_cast<char>(below(256));
        return bytes;
    }
    Limit limit() { return {flag() ? std::optional(length()) : std::nullopt, length(), length()}; }
    Identity identity() {
        const LanguageRuntime runtime{text(), text(),   narrow(),          text(), narrow(), text(),
                                      flag(), narrow(), {{text(), text()}}};
        return {text(), text(), {{text(), text()}}, {runtime}};
    }
    GroupState state(GroupId id) {
        return {id,     identity(), limit(),  length(),
                flag(), narrow(),   narrow(), {{cpu(), any_length(), flag(), narrow()}}};
    }
    // Some of the frames were in earlier stacks, and so in earlier chunks.
    std::shared_ptr<const Stack> stack() {
        frames_.push_back(
            std::make_shared<Frame>(Frame{text(), text(), static_cast<FrameKind>(below(6))}));
        Stack made{{}, static_cast<Language>(below(6))};
        for (std::uint64_t count = below(2 * Stack::max_depth) + 1; count > 0; --count)
            made.frames.push_back(frames_[below(frames_.size())]);
        return std::make_shared<Stack>(std::move(made));
    }
    event::Snapshot snapshot() {
        const Host host{text(),   text(),   KernelModel::unified,
                        1,        cpu(),    length(),
                        length(), {text()}, {text(), text()},
                        flag(),   flag(),   static_cast<RequestSource>(below(3)),
                        length()};
        using Contents = event::Snapshot::Contents;
        return {std::make_shared<Contents>(
            Contents{host, any_length(), {state(1), state(2)}, {{wide(), identity()}}})};
    }
    decltype(Event::what) what(GroupId group) {
        if (below(4) == 0)
            thread_ =
                std::make_shared<Thread>(Thread{narrow(), narrow() % 4, Time(length()), text()});
        const Duration unread = length() / 4;
        const decltype(Event::what) choices[] = {
            snapshot(),
            event::Clock{any_length()},
            event::Loss{{wide(), wide(), wide(), wide(), wide()}, flag()},
            event::Appeared{std::make_shared<GroupState>(state(group))},
            event::Renamed{std::make_shared<Identity>(identity())},
            event::Removed{},
            event::LimitSet{limit(), length()},
            event::TimerFired{narrow(), narrow(), length(), length(), flag()},
            event::CpuTime{length()},
            event::Granted{cpu(), static_cast<GrantKind>(below(3)), length(), any_length()},
            event::Throttled{cpu(), flag()},
            event::Unthrottled{cpu(), length()},
            event::Runnable{narrow(), narrow()},
            event::Waiting{cpu(), narrow()},
            event::Named{std::make_shared<NamedCgroup>(NamedCgroup{wide(), identity()})},
            event::Usage{thread_, wide(), {length(), length(), length(), length()}},
            event::NeighbourWait{wide(), length()},
            event::Request{static_cast<RequestKind>(below(3)), length() / 2, unread + length() / 4,
                           flag() ? std::optional(unread) : std::nullopt, wide(), flag()},
            event::Sample{thread_, stack()},
            event::LostSamples{wide()},
            event::Switched{thread_, cpu(), static_cast<SwitchKind>(below(5))}};
        return choices[below(std::size(choices))];
    }

private:
    std::mt19937_64 random_;
    std::vector<std::shared_ptr<const Frame>> frames_;
    std::shared_ptr<const Thread> thread_ = std::make_shared<Thread>();
};

TEST(TraceReader, ReturnsEveryEventAsItWasWritten) {
    for (unsigned seed = 1; seed <= 20; ++seed) {
        RandomValues random(seed);
        std::vector<Event> events{{Time(random.length()), 0, random.snapshot()}};
        for (int i = 0; i < 200; ++i) {
            const GroupId group = random.wide() | 1U;
            events.push_back(
                {events.back().time + Duration(random.narrow() / 8), group, random.what(group)});
        }
        events.push_back(
            {events.back().time, 0, event::End{CommandResult{{random.text()}, -7, 9, true}}});

        EventCollector read;
        EXPECT_EQ(replay_bytes(MemoryTrace(events).bytes(), read), "");
        ASSERT_EQ(read.events.size(), events.size()) << "seed " << seed;
        for (std::size_t i = 0; i < events.size(); ++i)
            ASSERT_TRUE(read.events[i] == events[i]) << "seed " << seed << ", event " << i;
    }
}

TEST(TraceWriter, WritesAChunkWithinASecondOfItsFirstEvent) {
    for (const Chunk& chunk : MemoryTrace(spinning_thread_events(50)).chunks)
        EXPECT_LT(chunk.header.last - chunk.header.first, 600ms);
}

TEST(TraceReader, SkipsTheNewRecordsAndFieldsOfALaterMinorVersion) {
    using namespace std::string_literals;
    MemoryTrace recorded(spinning_thread_events(1));
    // The first record has the unknown type 99, comes 3 ns later and is about group 1. The second
    // is a CPU time of 4 ns with one extra field.
    recorded.chunks.at(1).bytes = "\x63\x05\x03\x01xyz"s + "\x0b\x04\x00\x01\x08\x7f"s;
    std::string bytes = recorded.bytes();
    bytes.replace(0, file_header_bytes, file_header({major_version, 7}));
    EventCollector read;
    EXPECT_EQ(replay_bytes(bytes, read), "");
    EXPECT_TRUE((read.events.at(1) == Event{at(1ms + 3ns), 1, event::CpuTime{4ns}}));
}

TEST(TraceReader, ReadsGzipWithSeveralMembersAndTruncatedGzip) {
    const std::string bytes = MemoryTrace(spinning_thread_events(3000)).bytes();
    const FakeRoot root{};
    const std::string path = root.path() + "/trace.gz";
    for (const std::string& part : {bytes.substr(0, 1000), bytes.substr(1000)}) {
        gzFile file = gzopen(path.c_str(), "ab");
        gzwrite(file, part.data(), static_cast<unsigned>(part.size()));
        gzclose(file);
    }
    const std::string zipped = read_file(path).value_or("");
    EXPECT_EQ(summarise_trace(zipped).groups.at(0).stats.periods, 3000U);
    const Summary half = summarise_trace(std::string_view(zipped).substr(0, zipped.size() / 2));
    EXPECT_TRUE(half.truncated);
    EXPECT_GT(half.groups.at(0).stats.periods, 1000U);
}

TEST(TraceWriter, DoesNotBlockOnAHungDiskAndTheTraceCountsTheDroppedEvents) {
    std::promise<void> unblock;
    std::string bytes = file_header();
    AsyncWriter async_writer(
        [&, unblocked = unblock.get_future().share()](const Chunk* raw) {
            unblocked.wait();
            bytes += raw != nullptr ? pack(*raw) : "";
        },
        1000);
    const MemoryTrace recorded(spinning_thread_events(100));
    for (const Chunk& chunk : recorded.chunks)
        async_writer.add(chunk, &chunk == &recorded.chunks.back());
    unblock.set_value();
    ASSERT_TRUE(async_writer.close(1h));

    std::string warnings;
    const Summary summary = summarise_trace(bytes, {}, &warnings);
    EXPECT_GT(async_writer.dropped_events(), 0U);
    EXPECT_EQ(summary.lost.unstored, async_writer.dropped_events());
    EXPECT_THAT(warnings, HasSubstr("slow disk"));
}

} // namespace
} // namespace ts::trace
