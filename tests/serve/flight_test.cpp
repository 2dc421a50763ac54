#include "base/file.hpp"
#include "serve/flight/dump_directory.hpp"
#include "serve/flight/recorder.hpp"
#include "trace/memory_trace.hpp"

namespace ts {
namespace {

namespace fs = std::filesystem;
using testing::StartsWith;

std::vector<std::string> sorted_names(const std::string& folder) {
    std::vector<std::string> names = names_in(folder);
    std::ranges::sort(names);
    return names;
}

// This fixture records two groups. Like a real node, it sends a snapshot every ten seconds.
class RecorderFixture {
public:
    explicit RecorderFixture(const std::string& folder)
        : recorder({folder, {parse_trigger("stall>50ms")}},
                   [this](const std::string& line) { log += line + "\n"; }) {
        groups_[0].identity.labels = {{"namespace", "shop"}};
    }

    void idle_until(Duration time) {
        for (; now_ < time; now_ += 1s) {
            recorder.accept(now_ % 10s == 0s ? trace::snapshot_of(now_, groups_)
                                             : Event{at(now_), 0, event::Clock{}});
            recorder.poll();
        }
    }

    void stall(Duration start, Duration length, GroupId id = 1) {
        idle_until(start);
        const Time from = at(start);
        for (const Event& event :
             std::vector<Event>{{from, id, event::Throttled{0}},
                                {from, id, event::Waiting{0, 1}},
                                {from + length, id, event::Unthrottled{0, length}},
                                {from + length, id, event::Waiting{0, 0}}})
            recorder.accept(event);
        GroupInfo info;
        info.id = id;
        info.identity = groups_[id - 1].identity;
        recorder.check_triggers(info, Trigger::On::stall, from, from + length);
    }

    // Waits for the disk, which needs real time and not the stream's simulated time.
    void wait_for_writes() { EXPECT_TRUE(recorder.finish(1min)); }

    std::string log;
    FlightRecorder recorder;

private:
    std::vector<GroupState> groups_{half_a_cpu(), half_a_cpu(2, "/batch")};
    Duration now_{};
};

TEST(FlightRecorder, WritesTheStallAndTheMinuteBeforeWithNamesFromAnHourEarlier) {
    const FakeRoot root{};
    RecorderFixture fixture(root.path());
    fixture.idle_until(1s);
    fixture.wait_for_writes();
    fixture.stall(3570s + 100ms, 20ms);
    fixture.stall(3580s + 100ms, 30ms, 2);
    fixture.stall(3600s + 100ms, 80ms);
    fixture.idle_until(3620s);
    fixture.wait_for_writes();

    const auto names = sorted_names(root.path());
    ASSERT_THAT(names, ElementsAre(StartsWith("app@19700101T010000.100Z-")));
    const Summary summary =
        trace::summarise_trace(read_file(root.path() + "/" + names[0]).value_or(""));
    EXPECT_TRUE(summary.complete());
    EXPECT_EQ(summary.start, at(3540s));
    EXPECT_EQ(summary.duration, 66s);
    ASSERT_EQ(summary.groups.size(), 1);
    EXPECT_EQ(summary.groups[0].info.identity.label("namespace"), "shop");
    EXPECT_EQ(summary.groups[0].info.limit.quota, 50ms);
    EXPECT_EQ(summary.groups[0].stats.stalls.total, 100ms);
    EXPECT_LT(fixture.recorder.stats().history, 75s);
}

TEST(FlightRecorder, HasASeparateCoolDownForEachGroup) {
    const FakeRoot root{};
    RecorderFixture fixture(root.path());
    for (const Duration time : {1100ms, 2100ms, 3100ms})
        fixture.stall(time, 90ms, 2);
    fixture.stall(4100ms, 90ms);
    fixture.wait_for_writes();
    fixture.stall(302100ms, 90ms, 2);
    fixture.wait_for_writes();
    EXPECT_THAT(sorted_names(root.path()),
                ElementsAre(StartsWith("app@"), StartsWith("batch@"), StartsWith("batch@")));
    EXPECT_EQ(fixture.recorder.stats().suppressed, 2);
}

TEST(FlightRecorder, LogsAndCountsAFolderThatCannotBeWrittenAndTriesAgain) {
    const FakeRoot root{{"/in-the-way", ""}};
    RecorderFixture fixture(root.path() + "/in-the-way/traces");
    fixture.stall(1100ms, 90ms);
    fixture.wait_for_writes();
    EXPECT_THAT(fixture.log, HasSubstr("no trace for a stall of 90 ms in app: cannot write to"));
    fs::remove(root.path() + "/in-the-way");
    fixture.stall(2100ms, 90ms, 2);
    fixture.wait_for_writes();
    EXPECT_EQ(fixture.recorder.stats().failed, 1);
    EXPECT_EQ(fixture.recorder.stats().written, 1);
}

TEST(DumpDirectory, DeletesFromTheLargestWorkloadAndKeepsAnOlderTraceOfAnEarlierRun) {
    const FakeRoot root{};
    const std::string bytes(100, 'x');
    DumpDirectory(root.path(), 300).save("incident", WallTime(1s), bytes);
    DumpDirectory folder(root.path(), 300);
    for (int second = 2; second < 10; ++second)
        folder.save("batch", WallTime(1s * second), bytes);
    EXPECT_THAT(sorted_names(root.path()),
                ElementsAre(StartsWith("batch@19700101T000008"),
                            StartsWith("batch@19700101T000009"), StartsWith("incident@")));
    EXPECT_EQ(folder.deleted(), 6);
}

TEST(DumpDirectory, DeletesOnlyWhatItWrote) {
    const FakeRoot root{{"/app@19700101T000000.000Z-00000000.trace", "another's"}};
    const std::string bytes(100, 'x');
    const std::string renamed = DumpDirectory(root.path(), 100).save("app", WallTime(1s), bytes);
    fs::rename(renamed, root.path() + "/kept.trace");
    fs::copy(root.path() + "/kept.trace", renamed);
    DumpDirectory folder(root.path(), 100);
    folder.save("app", WallTime(2s), bytes);
    folder.save("app", WallTime(3s), bytes);
    EXPECT_EQ(folder.deleted(), 1);
    EXPECT_EQ(sorted_names(root.path()).size(), 4);
}

TEST(DumpDirectory, DoesNotLetAGroupsNameEscapeTheDirectory) {
    const FakeRoot root{};
    DumpDirectory(root.path(), 100).save("../a b/\n", WallTime(), "x");
    EXPECT_THAT(sorted_names(root.path()), ElementsAre(StartsWith("a_b__@")));
}

} // namespace
} // namespace ts
