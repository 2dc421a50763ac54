#include "analysis/timeline/stall_log.hpp"
#include "support.hpp"

namespace ts {
namespace {

GroupInfo group_with_id(GroupId id) {
    return {id, {"/app", "app"}, {50ms, 100ms, 0ms}};
}

void add_stalls(StallLog& log, GroupId id, int count, Duration length) {
    for (int index = 0; index < count; ++index)
        log.on_stall(group_with_id(id), {at(index * 100ms), at(index * 100ms + length)});
}

TEST(AStallLog, CountsARequestInEachStallThatItOverlapsWheneverItIsReported) {
    const GroupInfo app = group_with_id(1);
    StallLog log;
    log.on_stall(app, {at(20ms), at(100ms)});
    // This one is reported while the second stall is still open, and the next one long after it.
    log.on_request(app, {.start = at(90ms), .end = at(130ms), .stalls = 2});
    log.on_stall(app, {at(120ms), at(200ms)});
    log.on_stall(app, {at(220ms), at(300ms)});
    log.on_request(app, {.start = at(150ms), .end = at(210ms), .stalls = 1});

    std::vector<std::pair<std::uint32_t, Duration>> found;
    for (const LoggedStall& stall : log.find(1).stalls)
        found.emplace_back(stall.requests, stall.slowest_request);
    EXPECT_THAT(found,
                ElementsAre(testing::Pair(1, 40ms), testing::Pair(2, 60ms), testing::Pair(0, 0ms)));
}

TEST(AStallLog, DropsTheLeastStalledGroupWhenItIsFull) {
    StallLog log(100);
    add_stalls(log, 1, 50, 1ms);
    add_stalls(log, 2, 60, 80ms);
    EXPECT_TRUE(log.find(1).dropped);
    EXPECT_TRUE(log.find(1).stalls.empty());
    EXPECT_EQ(log.find(2).stalls.size(), 60);
}

TEST(AStallLog, DropsAGroupThatFillsItAloneAndKeepsTheOthers) {
    StallLog log(100);
    add_stalls(log, 1, 5, 1ms);
    add_stalls(log, 2, 200, 80ms);
    EXPECT_EQ(log.find(1).stalls.size(), 5);
    EXPECT_TRUE(log.find(2).dropped);
}

} // namespace
} // namespace ts
