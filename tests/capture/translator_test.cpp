// These tests make up orders of records that a real kernel produces only rarely. The tests in
// vmtests/ check that the probes send the right records.
#include "capture/translate/translator.hpp"

#include "base/format.hpp"
#include "capture/translate/reorder_buffer.hpp"
#include "support.hpp"

namespace ts {
namespace {

constexpr GroupId root = 1;
constexpr GroupId pod = 2;
constexpr GroupId app = 3;

template <typename Record> RecordBytes bytes_of(const Record& record) {
    return std::as_bytes(std::span(&record, 1));
}

// FakeProbes passes records to a translator, and keeps the events as short strings.
class FakeProbes : private EventSink {
public:
    explicit FakeProbes(KernelModel model) : translator_(model, true, *this) {
        name(app, pod, "app");
        name(pod, root, "pod");
        name(root, 0, "");
        dump_bandwidth(pod, 0);
        dump_bandwidth(app, 0);
        EXPECT_THAT(events(), ElementsAre("2 appeared /pod", "3 appeared /pod/app"));
    }

    void name(GroupId id, GroupId parent, const std::string& text) {
        ts_name_record record{header(TS_NAME, id), parent, {}};
        text.copy(record.name, text.size());
        send(record);
    }

    void dump_bandwidth(GroupId id, __u64 throttled_time) {
        const ts_counters counters{throttled_time, 0, 0};
        send(ts_bandwidth_record{header(TS_BANDWIDTH_STATE, id), id, 50'000'000, 100'000'000, 0, 0,
                                 counters, counters});
    }

    void scan(GroupId id, const std::vector<__u16>& queues, __u64 began_ago = 0) {
        ts_scan_record record{};
        record.header = header(TS_RUNNABLE_SCAN, id, 0, TS_ANY_THROTTLED);
        record.start_time = time_ - began_ago;
        record.cpus = static_cast<__u16>(queues.size());
        std::ranges::copy(queues, record.queues);
        send(record);
    }

    void queue(ts_kind kind, GroupId id, __u16 cpu, __u64 runnable, int flags = 0,
               Duration balance = {}, Duration charged = {}, Duration amount = {}) {
        send(ts_queue_record{header(kind, id, cpu, flags), runnable, balance.count(),
                             __u64(charged.count()), __u64(amount.count()), 0});
    }

    void thread(ts_kind kind, GroupId id, __u16 cpu, __u32 tid, int flags = 0) {
        send(ts_thread_record{header(kind, id, cpu, flags), tid, 0});
    }

    template <typename Record> void send(const Record& record) {
        translator_.apply(bytes_of(record));
    }

    void limit(ts_kind kind, GroupId id, __u64 quota, __u64 address) {
        send(ts_bandwidth_record{header(kind, id), address, quota, 100'000'000, 0, 0, {}, {}});
    }

    // The scan finds that `cpus_read` CPUs have used this much since the cgroup was created.
    void scan_usage(GroupId id, Duration usage, __u16 cpus_read) {
        const ts_header scan = header(TS_RUNNABLE_SCAN, id, 0, TS_WITH_USAGE);
        send(ts_scan_record{scan, __u64(usage.count()), 0, time_, 0, cpus_read, {}});
    }

    // Sends the totals of thread 77, which is on CPU 0 and started after the groups were found.
    void usage(GroupId id, int flags, Duration ran, Duration waited = {}, Duration last_wait = {}) {
        send(ts_usage_record{{header(TS_USAGE, id, 0, flags), 77, 77, first_time + 1, "worker"},
                             __u64(ran.count()),
                             __u64(waited.count()),
                             0,
                             __u64(last_wait.count()),
                             0});
    }

    void wait(Duration duration) { time_ += __u64(duration.count()); }

    // Advances the time, and returns the events that were emitted since the last call.
    std::vector<std::string> events() {
        time_ += 1000;
        translator_.advance_to(Time(Duration(time_)));
        return std::exchange(events_, {});
    }

    Translator& translator() { return translator_; }

    [[nodiscard]] ts_header header(ts_kind kind, GroupId id, __u16 cpu = 0, int flags = 0) const {
        return {time_, id, 0, cpu, static_cast<__u8>(kind), static_cast<__u8>(flags)};
    }

private:
    static std::string describe(const event::Appeared& it) {
        return "appeared " + it.state->identity.path;
    }
    static std::string describe(const event::Renamed& it) { return "is now " + it.identity->path; }
    static std::string describe(const event::Removed& /*it*/) { return "removed"; }
    static std::string describe(const event::Loss& /*it*/) { return "loss"; }
    static std::string describe(const event::Throttled& it) {
        return format("throttled@{}", it.cpu);
    }
    static std::string describe(const event::Unthrottled& it) {
        return format("unthrottled@{}", it.cpu);
    }
    static std::string describe(const event::Runnable& it) {
        return format("runnable {}", it.threads);
    }
    static std::string describe(const event::Waiting& it) {
        return format("waiting@{} {}", it.cpu, it.threads);
    }
    static std::string describe(const event::Granted& it) {
        return format("{} {}us", std::array{"slice", "refill", "return"}[std::size_t(it.kind)],
                      it.amount / 1us);
    }
    static std::string describe(const event::CpuTime& it) {
        return format("used {}us", it.used / 1us);
    }
    static std::string describe(const event::Usage& it) {
        return format("thread ran {}us, stalled {}us, queued {}us", it.times.cpu / 1us,
                      it.times.stalled / 1us, it.times.run_queue_wait / 1us);
    }
    template <typename Other> static std::string describe(const Other& /*it*/) { return "other"; }

    void accept(const Event& event) override {
        const auto text = std::visit([](const auto& what) { return describe(what); }, event.what);
        events_.push_back(format("{} {}", event.group, text));
    }

    static constexpr __u64 first_time = 1'000'000;
    __u64 time_ = first_time;
    std::vector<std::string> events_;
    Translator translator_;
};

using testing::Contains;
using testing::IsSupersetOf;

TEST(Classic, AParentsCountIncludesTheThreadsOfItsThrottledChild) {
    FakeProbes probes(KernelModel::classic);
    probes.scan(app, {2});
    probes.queue(TS_THROTTLE, app, 0, 2, TS_THROTTLED);
    EXPECT_THAT(probes.events(), ElementsAre("3 runnable 2", "3 throttled@0", "3 waiting@0 2"));
    probes.scan(pod, {1});
    probes.queue(TS_THROTTLE, pod, 0, 1, TS_THROTTLED);
    EXPECT_THAT(probes.events(), ElementsAre("2 runnable 3", "2 throttled@0", "2 waiting@0 3"));
    probes.queue(TS_UNTHROTTLE, app, 0, 2, TS_UNTHROTTLED | TS_NO_OTHER_THROTTLED);
    probes.queue(TS_RUNNABLE, pod, 0, 3, TS_THROTTLED);
    EXPECT_THAT(probes.events(), ElementsAre("3 unthrottled@0", "3 waiting@0 0"));
}

TEST(Classic, AThrottleThatArrivesBeforeTheFirstScanWaitsForTheScan) {
    FakeProbes probes(KernelModel::classic);
    probes.queue(TS_THROTTLE, app, 1, 1, TS_THROTTLED);
    EXPECT_THAT(probes.events(), IsEmpty());
    probes.scan(app, {1, 1, 4 | TS_SCAN_RUNNING}, 5000);
    EXPECT_THAT(probes.events(), ElementsAre("3 runnable 6", "3 throttled@1", "3 waiting@1 1"));
}

TEST(Classic, AScanDoesNotUndoAWakeUpThatHappenedDuringTheScan) {
    FakeProbes probes(KernelModel::classic);
    probes.scan(app, {0});
    probes.queue(TS_THROTTLE, app, 0, 0, TS_THROTTLED);
    probes.events();
    probes.queue(TS_RUNNABLE, app, 0, 1, TS_THROTTLED);
    EXPECT_THAT(probes.events(), Contains("3 waiting@0 1"));
    probes.scan(app, {0}, 1500);
    EXPECT_THAT(probes.events(), IsEmpty());
}

TEST(Classic, AThrottledThreadThatChangesCpusIsAddedBeforeItIsRemoved) {
    FakeProbes probes(KernelModel::classic);
    probes.scan(app, {1, 0});
    probes.queue(TS_THROTTLE, app, 0, 1, TS_THROTTLED);
    probes.queue(TS_THROTTLE, app, 1, 0, TS_THROTTLED);
    probes.events();
    probes.queue(TS_RUNNABLE, app, 0, 0, TS_THROTTLED);
    probes.thread(TS_MOVE, app, 1, 77);
    EXPECT_THAT(probes.events(), ElementsAre("3 waiting@1 1", "3 waiting@0 0"));
}

TEST(TaskBased, AThreadWaitsFromItsOwnThrottleUntilTheUnthrottle) {
    FakeProbes probes(KernelModel::task_based);
    for (const GroupId id : {app, pod}) {
        probes.scan(id, {1});
        probes.queue(TS_THROTTLE, id, 0, 1, TS_THROTTLED);
    }
    EXPECT_THAT(probes.events(), Not(Contains(HasSubstr("waiting"))));
    for (const GroupId id : {app, pod})
        probes.queue(TS_RUNNABLE, id, 0, 0, TS_THROTTLED);
    probes.thread(TS_TASK_THROTTLE, app, 0, 77);
    probes.thread(TS_TASK_THROTTLE, app, 0, 77); // A state dump reports the task again.
    EXPECT_THAT(probes.events(), ElementsAre("3 waiting@0 1", "2 waiting@0 1"));
    probes.queue(TS_UNTHROTTLE, app, 0, 0, TS_UNTHROTTLED | TS_NO_OTHER_THROTTLED);
    EXPECT_THAT(probes.events(), ElementsAre("3 unthrottled@0", "3 waiting@0 0"));
}

TEST(TaskBased, TheFirstScanDoesNotDropAThreadThatIsBeingThrottled) {
    FakeProbes probes(KernelModel::task_based);
    probes.queue(TS_THROTTLE, app, 1, 2, TS_THROTTLED);
    probes.events();
    probes.scan(app, {2, 1});
    EXPECT_THAT(probes.events(), Contains("3 runnable 4"));
}

TEST(TaskBased, AnUnthrottleThatReturnsEarlyIsOnlyARefill) {
    FakeProbes probes(KernelModel::task_based);
    probes.scan(app, {1});
    probes.queue(TS_THROTTLE, app, 0, 1, TS_THROTTLED, -2ms, 10ms);
    probes.events();
    // The thread ran for 3 ms more in the kernel, and the balance is 1 ms higher.
    probes.queue(TS_UNTHROTTLE, app, 0, 1, TS_THROTTLED, -1ms, 13ms);
    EXPECT_THAT(probes.events(), ElementsAre("3 refill 4000us"));
}

TEST(TaskBased, AChargeThatTheBalanceDoesNotShowIsNoRefill) {
    FakeProbes probes(KernelModel::task_based);
    probes.scan(app, {1});
    probes.queue(TS_THROTTLE, app, 0, 1, TS_THROTTLED, -2ms, 10ms);
    probes.events();
    probes.queue(TS_RUNTIME, app, 0, 0, 0, -3ms, 12ms);
    probes.queue(TS_RUNTIME, app, 0, 0, TS_AFTER_DISTRIBUTION, -1ms, 12ms);
    EXPECT_THAT(probes.events(), ElementsAre("3 refill 2000us"));
}

TEST(RuntimeTransfers, AReturnIsFoundEvenAfterMoreWasCharged) {
    FakeProbes probes(KernelModel::classic);
    probes.queue(TS_SLICE, app, 0, 0, 0, 5ms, 0ms, 5ms);
    // The queue used 2 ms and returned 2 ms. It then used its last 1 ms and went 3 ms into debt.
    probes.queue(TS_SLICE, app, 0, 0, 0, 5ms, 6ms, 8ms);
    EXPECT_THAT(probes.events(),
                ElementsAre("3 slice 5000us", "3 return 2000us", "3 slice 8000us"));
}

TEST(RuntimeTransfers, NoneIsInferredAcrossALoss) {
    FakeProbes probes(KernelModel::classic);
    probes.queue(TS_SLICE, app, 0, 0, 0, 5ms, 0ms, 5ms);
    probes.translator().on_dropped_records(9);
    probes.queue(TS_RUNTIME, app, 0, 0, 0, 1ms, 1ms);
    EXPECT_THAT(probes.events(), ElementsAre("3 slice 5000us", "0 loss"));
}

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

TEST(Groups, FollowARenamedAncestorAndAreRemovedWhenTheCgroupListLacksThem) {
    FakeProbes probes(KernelModel::classic);
    probes.name(pod, root, "new");
    EXPECT_THAT(probes.events(), IsSupersetOf({"2 is now /new", "3 is now /new/app"}));
    probes.translator().prune({{root, root}}, probes.translator().time());
    EXPECT_THAT(probes.events(), ElementsAre("3 removed", "2 removed"));
}

TEST(Groups, EndWhenTheControllerIsSwitchedOffAndOnAgain) {
    FakeProbes probes(KernelModel::classic);
    probes.translator().prune({{root, root}, {pod, pod}, {app, 99}}, probes.translator().time());
    EXPECT_THAT(probes.events(), ElementsAre("3 removed"));
}

TEST(RuntimeTransfers, NoneIsInferredWhenACpuGoesOffline) {
    FakeProbes probes(KernelModel::classic);
    probes.queue(TS_SLICE, app, 0, 0, 0, 5ms, 0ms, 5ms);
    probes.queue(TS_OFFLINE, 0, 0, 0);
    probes.queue(TS_RUNTIME, app, 0, 0, 0, 1ns, 1ms);
    EXPECT_THAT(probes.events(), ElementsAre("3 slice 5000us"));
}

TEST(Classic, AScanDuringAnUnthrottleDoesNotLowerTheCount) {
    FakeProbes probes(KernelModel::classic);
    probes.scan(app, {3, 1});
    probes.queue(TS_THROTTLE, app, 0, 3, TS_THROTTLED);
    probes.queue(TS_THROTTLE, app, 1, 1, TS_THROTTLED);
    probes.events();
    // The call returns after 5 us. The scan runs meanwhile, and finds one of its three threads.
    const ts_header unthrottle = probes.header(TS_UNTHROTTLE, app, 0, TS_UNTHROTTLED);
    probes.send(ts_queue_record{unthrottle, 3, 0, 0, 0, unthrottle.time + 5000});
    probes.events();
    probes.scan(app, {1, 1});
    EXPECT_THAT(probes.events(), IsEmpty());
}

TEST(Classic, EachLateChargeIsUsageOfTheGroupAndOfItsParent) {
    FakeProbes probes(KernelModel::classic);
    probes.queue(TS_LATE_CHARGE, app, 0, 0, 0, -30us, {}, 30us);
    probes.queue(TS_LATE_CHARGE, app, 0, 0, 0, -50us, {}, 20us);
    EXPECT_THAT(probes.events(),
                ElementsAre("3 used 30us", "2 used 30us", "3 used 20us", "2 used 20us"));
}

TEST(Classic, AStateDumpThatReadAQueueBeforeItsUnthrottleDoesNotThrottleItAgain) {
    FakeProbes probes(KernelModel::classic);
    probes.scan(app, {1});
    probes.queue(TS_UNTHROTTLE, app, 0, 1, TS_UNTHROTTLED);
    probes.events();
    probes.queue(TS_QUEUE_STATE, app, 0, 1, TS_THROTTLED);
    EXPECT_THAT(probes.events(), IsEmpty());
}

TEST(Classic, AStateDumpFindsAThrottleThatBeganBeforeTheTrace) {
    FakeProbes probes(KernelModel::classic);
    probes.scan(app, {2});
    probes.queue(TS_QUEUE_STATE, app, 0, 2, TS_THROTTLED);
    EXPECT_THAT(probes.events(), ElementsAre("3 runnable 2", "3 throttled@0", "3 waiting@0 2"));
}

TEST(TaskBased, AThrottledTaskThatMovesToAnotherThrottledQueueKeepsWaiting) {
    FakeProbes probes(KernelModel::task_based);
    probes.scan(app, {0, 0});
    probes.queue(TS_THROTTLE, app, 0, 0, TS_THROTTLED);
    probes.queue(TS_THROTTLE, app, 1, 0, TS_THROTTLED);
    probes.thread(TS_TASK_THROTTLE, app, 0, 77);
    probes.events();
    probes.thread(TS_MOVE, app, 1, 77, TS_TASK_WAS_THROTTLED);
    EXPECT_THAT(probes.events(), ElementsAre("3 waiting@1 1", "3 waiting@0 0"));
}

TEST(RuntimeTransfers, NoneIsInferredAcrossAWriteToTheLimit) {
    FakeProbes probes(KernelModel::classic);
    probes.queue(TS_SLICE, app, 0, 0, 0, 5ms, 0ms, 5ms);
    probes.limit(TS_LIMIT, app, 20'000'000, app);
    probes.queue(TS_RUNTIME, app, 0, 0, 0, 0ms, 1ms);
    EXPECT_THAT(probes.events(), Not(Contains(HasSubstr("return"))));
}

TEST(RuntimeTransfers, ASliceJustAfterTheLimitIsRemovedIsNoGrant) {
    FakeProbes probes(KernelModel::classic);
    probes.limit(TS_LIMIT, app, TS_RUNTIME_INF, app);
    probes.events();
    probes.queue(TS_SLICE, app, 0, 0, 0, 5ms, 0ms, 5ms);
    EXPECT_THAT(probes.events(), IsEmpty());
}

TEST(RuntimeTransfers, AChargeThatOnlyTheQueueGotDuringAnIdleSearchIsNoReturn) {
    FakeProbes probes(KernelModel::classic);
    probes.queue(TS_SLICE, app, 0, 0, 0, 5ms, 0ms, 5ms);
    probes.queue(TS_RUNTIME, app, 0, 0, 0, 3ms - 20us, 2ms);
    EXPECT_THAT(probes.events(), ElementsAre("3 slice 5000us"));
}

TEST(Usage, DoesNotIncludeThePastOfACpuThatIsReadForTheFirstTime) {
    FakeProbes probes(KernelModel::unified);
    probes.scan_usage(app, 10ms, 1);
    probes.events();
    probes.scan_usage(app, 13ms, 1);
    probes.scan_usage(app, 900ms, 2);
    probes.scan_usage(app, 904ms, 2);
    EXPECT_THAT(probes.events(), ElementsAre("3 used 3000us", "3 used 4000us"));
}

TEST(Usage, OfAThreadThatExitsBeforeItsFirstReportIsCounted) {
    FakeProbes probes(KernelModel::classic);
    probes.usage(pod, TS_TASK_DEAD, 700us);
    probes.dump_bandwidth(pod, 0);
    EXPECT_THAT(probes.events(), ElementsAre("2 thread ran 700us, stalled 0us, queued 0us"));
}

TEST(Usage, IsNotCountedTwiceIfAScanReportsAThreadAfterItsExit) {
    FakeProbes probes(KernelModel::classic);
    probes.usage(pod, TS_TASK_DEAD, 3ms);
    probes.wait(10us);
    probes.usage(pod, 0, 3ms);
    probes.dump_bandwidth(pod, 0);
    EXPECT_THAT(probes.events(), ElementsAre("2 thread ran 3000us, stalled 0us, queued 0us"));
}

TEST(Usage, OfAThreadMigratedDuringADelayedDequeueHasItsStallButNotItsSleep) {
    FakeProbes probes(KernelModel::classic);
    probes.usage(pod, TS_SCHED_DELAYED, 0ms);
    probes.wait(500ms);
    probes.queue(TS_THROTTLE, pod, 0, 1, TS_THROTTLED);
    probes.wait(30ms);
    probes.queue(TS_UNTHROTTLE, pod, 0, 1, TS_UNTHROTTLED);
    // The kernel counts all the time since the migration as wait time.
    probes.usage(pod, 0, 0ms, 530ms, 530ms);
    probes.dump_bandwidth(pod, 0);
    EXPECT_THAT(probes.events(), Contains("2 thread ran 0us, stalled 30000us, queued 0us"));
}

TEST(Usage, OfAWaitThatSpansManyThrottlesAddsUpAllOfThem) {
    FakeProbes probes(KernelModel::classic);
    for (int i = 0; i < 40; ++i) {
        probes.queue(TS_THROTTLE, pod, 0, 1, TS_THROTTLED);
        probes.wait(3ms);
        probes.queue(TS_UNTHROTTLE, pod, 0, 1, TS_UNTHROTTLED);
        probes.wait(1ms);
    }
    probes.usage(pod, 0, 0ms, 160ms, 160ms);
    probes.dump_bandwidth(pod, 0);
    EXPECT_THAT(probes.events(), Contains("2 thread ran 0us, stalled 120000us, queued 40000us"));
}

TEST(Groups, AreDumpedIfTheirPeriodOrTheirLimitComesWithoutAPath) {
    FakeProbes probes(KernelModel::classic);
    probes.limit(TS_PERIOD, 8, 20'000'000, 800);
    // The record with the name of its parent was lost.
    probes.name(10, 9, "child");
    probes.limit(TS_LIMIT, 10, 20'000'000, 1000);
    EXPECT_THAT(probes.events(), IsEmpty());
    const auto address_is = [](__u64 value) { return testing::Field(&ts_cgroup::address, value); };
    EXPECT_THAT(probes.translator().take_groups_to_dump(),
                testing::UnorderedElementsAre(address_is(800), address_is(1000)));
}

TEST(Groups, AreReplacedByANewTaskGroupAndIgnoreTheTimerOfTheOldOne) {
    FakeProbes probes(KernelModel::classic);
    probes.limit(TS_BANDWIDTH_STATE, app, 20'000'000, 99);
    EXPECT_THAT(probes.events(), ElementsAre("3 removed", "3 appeared /pod/app"));
    probes.limit(TS_PERIOD, app, 50'000'000, app);
    EXPECT_THAT(probes.events(), IsEmpty());
}

TEST(Groups, AreNotRemovedIfTheyWereCreatedWhileTheCgroupsWereListed) {
    FakeProbes probes(KernelModel::classic);
    const Time list_began = probes.translator().time();
    probes.name(4, root, "new");
    probes.limit(TS_BANDWIDTH_STATE, 4, 20'000'000, 4);
    probes.events();
    probes.translator().prune({{root, root}, {pod, pod}, {app, app}}, list_began);
    EXPECT_THAT(probes.events(), IsEmpty());
}

TEST(TheReorderBuffer, ReleasesInTimeOrderAndKeepsTheOrderOfEqualTimes) {
    ReorderBuffer buffer;
    __u64 arrival = 0;
    for (const __u64 time : {30U, 10U, 20U, 10U, 40U})
        buffer.add(bytes_of(ts_header{time, arrival++, 0, 0, 0, 0}));
    std::vector<__u64> order;
    const auto keep = [&](RecordBytes bytes) {
        order.push_back(decode<ts_header>(bytes).cgroup_id);
    };
    buffer.release(at(20ns), keep);
    EXPECT_THAT(order, ElementsAre(1, 3, 2));
    buffer.add(bytes_of(ts_header{35, arrival, 0, 0, 0, 0}));
    buffer.release(at(1s), keep);
    EXPECT_THAT(order, ElementsAre(1, 3, 2, 0, 5, 4));
}

} // namespace
} // namespace ts
