// These tests check that records which are missing, late or unreadable are declared.
#include "capture/fake_probes.hpp"
#include "capture/loader/ring_drain.hpp"
#include "capture/translate/reorder_buffer.hpp"

namespace ts {
namespace {

TEST(MissedProbes, ACounterGapIsALossOnlyIfItIsSeenTwice) {
    FakeProbes probes(KernelModel::classic);
    probes.dump_bandwidth(app, 0);
    probes.dump_bandwidth(app, 700);
    probes.queue(TS_UNTHROTTLE, app, 0, 0, TS_UNTHROTTLED, {}, {}, 700ns);
    probes.dump_bandwidth(app, 700);
    probes.dump_bandwidth(app, 700);
    EXPECT_THAT(probes.events(), ElementsAre("3 unthrottled@0"));
    probes.dump_bandwidth(app, 900);
    probes.dump_bandwidth(app, 900);
    EXPECT_THAT(probes.events(), ElementsAre("3 loss"));
    EXPECT_EQ(probes.translator().take_groups_to_dump().at(0).id, app);
}

TEST(MissedProbes, AMissedUnthrottleIsALoss) {
    FakeProbes probes(KernelModel::classic);
    probes.scan(app, {1});
    probes.queue(TS_THROTTLE, app, 0, 1, TS_THROTTLED);
    probes.events();
    probes.queue(TS_RUNNABLE, app, 0, 1, TS_RUNNING);
    EXPECT_THAT(probes.events(), ElementsAre("3 loss"));
}

TEST(TheReorderBuffer, ReleasesInTimeOrderAndKeepsTheOrderOfEqualTimes) {
    ReorderBuffer buffer;
    __u64 arrival = 0;
    for (const __u64 time : {30U, 10U, 20U, 10U, 40U})
        buffer.add(at(to_duration(time)), bytes_of(ts_header{time, arrival++, 0, 0, 0, 0}));
    std::vector<__u64> order;
    const auto keep = [&](RecordBytes bytes) {
        order.push_back(decode<ts_header>(bytes).cgroup_id);
    };
    buffer.release(at(20ns), keep);
    EXPECT_THAT(order, ElementsAre(1, 3, 2));
    buffer.add(at(35ns), bytes_of(ts_header{35, arrival, 0, 0, 0, 0}));
    buffer.release(at(1s), keep);
    EXPECT_THAT(order, ElementsAre(1, 3, 2, 0, 5, 4));
}

TEST(TheReorderBuffer, ReusesNoMemoryThatAHeldRecordIsIn) {
    ReorderBuffer buffer;
    std::vector<__u64> sent;
    std::vector<__u64> received;
    const auto keep = [&](RecordBytes bytes) { received.push_back(decode<ts_header>(bytes).time); };
    for (__u64 step = 0; step < 100'000; ++step) {
        // Now and then a record is far ahead of the others.
        const __u64 time = sent.emplace_back(step % 9973 == 0 ? step + 20'000 : step);
        buffer.add(at(to_duration(time)), bytes_of(ts_header{time, 0, 0, 0, 0, 0}));
        if (step % 1000 == 0)
            buffer.release(at(to_duration(step) - 500ns), keep);
    }
    buffer.release(at(1s), keep);
    std::ranges::sort(sent);
    EXPECT_EQ(received, sent);
}

TEST(AStateDump, StartsAgainIfItsCursorIsGoneButNotForEver) {
    DumpProgress progress;
    progress.add(TS_UNFINISHED);
    EXPECT_TRUE(progress.needs_run() && progress.resumes());
    progress.add(TS_CURSOR_GONE);
    EXPECT_TRUE(progress.needs_run() && !progress.resumes());
    for (int run = 0; run < 100 && progress.needs_run(); ++run)
        progress.add(TS_CURSOR_GONE);
    EXPECT_FALSE(progress.needs_run());
}

TEST(MissedProbes, AHookThatCouldNotListAllThrottledTasksCausesALossAndADump) {
    FakeProbes probes(KernelModel::unified);
    probes.send(probes.header(TS_TOO_MANY_TASKS, app));
    EXPECT_THAT(probes.events(), ElementsAre("3 loss"));
    EXPECT_EQ(probes.translator().take_groups_to_dump().size(), 1U);
}

TEST(MissedProbes, ACounterGapThatGrowsAtEveryReadIsALoss) {
    FakeProbes probes(KernelModel::classic);
    for (__u64 read = 1; read <= 20; ++read)
        probes.dump_bandwidth(app, 700 * read);
    // It is declared again and again, so that the counter of `serve` keeps rising.
    EXPECT_GE(std::ranges::count(probes.events(), "3 loss"), 4);
}

TEST(MissedProbes, ReadsThatAreBehindAndThenAheadAreNoLoss) {
    FakeProbes probes(KernelModel::classic);
    probes.dump_bandwidth(app, 0);
    probes.queue(TS_UNTHROTTLE, app, 0, 0, TS_UNTHROTTLED, {}, {}, 700ns);
    for (const __u64 read : {0U, 700U, 900U})
        probes.dump_bandwidth(app, read);
    probes.queue(TS_UNTHROTTLE, app, 1, 0, TS_UNTHROTTLED, {}, {}, 200ns);
    probes.dump_bandwidth(app, 900);
    probes.dump_bandwidth(app, 900);
    EXPECT_THAT(probes.events(), Not(testing::Contains("3 loss")));
}

TEST(MissedProbes, AMissingPeriodIsALossEvenIfTheGroupIsRemovedAfterTheNextOne) {
    FakeProbes probes(KernelModel::classic);
    for (const __u32 period : {0U, 2U})
        probes.send(ts_bandwidth_record{probes.header(TS_PERIOD, app),
                                        app,
                                        50'000'000,
                                        100'000'000,
                                        0,
                                        0,
                                        {0, period, 0},
                                        {0, period + 1, 0}});
    probes.send(probes.header(TS_REMOVED, app));
    EXPECT_THAT(probes.events(), testing::Contains("3 loss"));
}

TEST(ALateRecord, IsALossIfItsTimeMatters) {
    FakeProbes probes(KernelModel::classic);
    const ts_header throttle = probes.header(TS_THROTTLE, app, 0, TS_THROTTLED);
    const ts_header name = probes.header(TS_NAME, app);
    probes.wait(150ms);
    probes.events();
    probes.send(ts_name_record{name, pod, "app"});
    EXPECT_THAT(probes.events(), IsEmpty());
    probes.send(ts_queue_record{throttle, 1, 0, 0, 0, 0});
    EXPECT_THAT(probes.events(), testing::Contains("3 loss"));
}

// This stands for libbpf, which stops at the first record for which the callback fails.
int consume(RingDrain& drain, int records) {
    std::array<std::byte, 100> record{};
    for (int i = 0; i < records; ++i) {
        if (const int result = RingDrain::on_record(&drain, record.data(), record.size());
            result < 0)
            return result;
    }
    return records;
}

TEST(TheRingDrain, StopsAtItsLimitWithoutAnError) {
    RingDrain drain;
    int records = 0;
    drain.run([&] { return consume(drain, 1000); }, 4096, [&](RecordBytes /*any*/) { ++records; });
    EXPECT_EQ(records, 41);
}

TEST(TheRingDrain, PassesOnAFailureOfLibbpfOrOfTheHandler) {
    RingDrain drain;
    const auto ignore = [](RecordBytes /*any*/) {};
    EXPECT_THAT(
        error_text([&] { drain.run([] { return -EINVAL; }, 4096, ignore); }, ExitStatus::failed),
        HasSubstr("cannot read the ring buffer: Invalid argument"));
    const auto fail = [](RecordBytes /*any*/) {
        throw Error(ExitStatus::failed, "the disk is full");
    };
    EXPECT_THAT(error_text([&] { drain.run([&] { return consume(drain, 3); }, 4096, fail); },
                           ExitStatus::failed),
                HasSubstr("the disk is full"));
}

} // namespace
} // namespace ts
