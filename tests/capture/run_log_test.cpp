#include "capture/loader/run_log.hpp"
#include "support.hpp"

namespace ts {
namespace {

struct RunLogTest : testing::Test {
    std::vector<ts_run_log> logs{1};
    RunLog reader{logs};
    std::uint64_t lost = 0;

    static std::uint64_t ns(Duration time) {
        return static_cast<std::uint64_t>(at(time).time_since_epoch().count());
    }

    void write(GroupId cgroup, Duration start, Duration end) {
        logs[0].runs[logs[0].count++ % TS_RUNS_PER_CPU] = {cgroup, ns(start), ns(end),
                                                           ns(end) - ns(start)};
    }

    std::vector<CpuRun> read(Duration now) {
        std::vector<CpuRun> runs;
        lost += reader.read(at(now), runs);
        return runs;
    }
};

TEST_F(RunLogTest, AnEntryIsReadOnlyWhenItCanNoLongerGrow) {
    write(7, 100ms, 101ms);
    EXPECT_THAT(read(102ms), IsEmpty());
    EXPECT_THAT(read(200ms), ElementsAre(CpuRun{7, at(100ms), at(101ms), 1ms}));
    EXPECT_THAT(read(300ms), IsEmpty());
}

TEST_F(RunLogTest, ALongRunIsReportedWhileItLastsAndCountsOnce) {
    logs[0].cgroup_id = 7;
    logs[0].since = ns(100ms);
    EXPECT_THAT(read(200ms), ElementsAre(CpuRun{7, at(100ms), at(200ms), 100ms}));
    EXPECT_THAT(read(300ms), ElementsAre(CpuRun{7, at(200ms), at(300ms), 100ms}));
    write(7, 100ms, 350ms);
    logs[0].cgroup_id = 0;
    EXPECT_THAT(read(400ms), ElementsAre(CpuRun{7, at(300ms), at(350ms), 50ms}));
}

TEST_F(RunLogTest, EveryEntryIsEitherReadOrCountedAsLost) {
    for (int run = 0; run < 3 * TS_RUNS_PER_CPU; ++run)
        write(7, run * 1ms, run * 1ms + 1us);
    const std::size_t count = read(1min).size();
    EXPECT_GE(lost, 2 * TS_RUNS_PER_CPU);
    EXPECT_EQ(count + lost, 3 * TS_RUNS_PER_CPU);
}

} // namespace
} // namespace ts
