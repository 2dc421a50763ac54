// These tests check how the translator turns records into events.
#include "capture/fake_probes.hpp"

namespace ts {
namespace {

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
    probes.scan(app, {1, 1, 4 | FakeProbes::running}, 5000);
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
    probes.scan_usage(app, {{0, 0ms}});
    probes.events();
    probes.scan_usage(app, {{0, 3ms}});
    probes.scan_usage(app, {{0, 5ms}, {1, 900ms}});
    probes.scan_usage(app, {{0, 6ms}, {1, 903ms}});
    EXPECT_THAT(probes.events(),
                ElementsAre("3 used 3000us", "3 loss", "3 used 2000us", "3 used 4000us"));
}

TEST(Usage, OfACpuThatOneScanLeavesOutIsCountedByALaterOne) {
    FakeProbes probes(KernelModel::classic);
    probes.scan_usage(app, {{0, 0ms}, {1, 0ms}});
    probes.events();
    probes.scan_usage(app, {{0, 3ms}});
    probes.scan_usage(app, {{1, 5ms}});
    probes.scan_usage(app, {{0, 4ms}, {1, 5ms}});
    EXPECT_THAT(probes.events(), ElementsAre("3 used 3000us", "3 used 5000us", "3 used 1000us"));
}

TEST(Grants, ThatAreOnlyCountedComeWithTheNextScanAndAreNotInferredAgain) {
    FakeProbes probes(KernelModel::classic);
    probes.scan_usage(app, {}, {{UINT32_MAX, 7}});
    probes.events();
    probes.queue(TS_RUNTIME, app, 0, 0, 0, 5ms, 0ms);
    probes.queue(TS_RUNTIME, app, 0, 0, 0, 1ms, 1ms);
    probes.scan_usage(app, {}, {{1, 8}});
    EXPECT_THAT(probes.events(), ElementsAre("3 slice 0us", "3 slice 0us", "3 return 0us"));
}

TEST(Grants, AreNotCountedTwiceIfTwoScansOverlap) {
    FakeProbes probes(KernelModel::classic);
    probes.scan_usage(app, {}, {{5, 0}});
    probes.events();
    for (const __u32 slices : {7U, 6U, 7U})
        probes.scan_usage(app, {}, {{slices, 0}});
    EXPECT_THAT(probes.events(), ElementsAre("3 slice 0us", "3 slice 0us"));
}

TEST(Grants, OfANewTaskGroupAreNotComparedWithThoseOfTheOldOne) {
    FakeProbes probes(KernelModel::classic);
    probes.scan_usage(app, {}, {{5, 0}}, 1);
    probes.events();
    probes.scan_usage(app, {}, {{900, 0}}, 2);
    probes.scan_usage(app, {}, {{901, 0}}, 2);
    EXPECT_THAT(probes.events(), ElementsAre("3 slice 0us"));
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

TEST(Usage, HasALateChargeOnceIfTheGroupsEntityIsThenChargedForItToo) {
    FakeProbes probes(KernelModel::classic);
    probes.scan_usage(app, {{0, 10ms}});
    probes.queue(TS_THROTTLE, app, 0, 1, TS_THROTTLED, -1ms, 11ms);
    probes.queue(TS_LATE_CHARGE, app, 0, 0, 0, -1040us, {}, 40us);
    probes.queue(TS_RUNTIME, app, 0, 0, 0, -1040us, 11075us);
    probes.scan_usage(app, {{0, 11075us}});
    EXPECT_THAT(probes.events(), IsSupersetOf({"3 used 40us", "3 used 1000us"}));
}

TEST(Usage, DoesNotIncludeASearchForWorkAfterAThrottle) {
    FakeProbes probes(KernelModel::classic);
    probes.scan_usage(app, {{0, 10ms}});
    probes.queue(TS_THROTTLE, app, 0, 1, TS_THROTTLED, -1ms, 11ms);
    probes.queue(TS_UNTHROTTLE, app, 0, 1, TS_UNTHROTTLED, 1ns, 11060us);
    probes.scan_usage(app, {{0, 11060us}});
    EXPECT_THAT(probes.events(), IsSupersetOf({"3 refill 1000us", "3 used 1000us"}));
}

} // namespace
} // namespace ts
