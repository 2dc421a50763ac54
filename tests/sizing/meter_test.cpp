#include "sizing/meter.hpp"
#include "support.hpp"

namespace ts::sizing {
namespace {

double shadow_seconds(const Reading& reading, double cores) {
    return reading.shadow.stalled_seconds.at(
        static_cast<std::size_t>(std::ranges::find(ladder, cores) - ladder.begin()));
}

void run(Meter& meter, Duration start, Duration length, int threads = 1) {
    for (int thread = 0; thread < threads; ++thread)
        meter.add_run({1, at(start), at(start + length), length});
}

// The threads run at the start of each period until the quota is used up, and then stall.
void run_under_limit(Meter& meter, Duration start, Duration work, Duration quota, int threads) {
    for (; work > quota; work -= quota, start += 100ms) {
        run(meter, start, quota / threads, threads);
        meter.add_stall(at(start + quota / threads), at(start + 100ms));
    }
    run(meter, start, work / threads, threads);
}

TEST(Meter, SpinningThreadsWouldStallForTheRestOfEachPeriod) {
    Meter meter(at(0s), false);
    run(meter, 0s, 50s, 4);
    const Reading reading = meter.read(at(50s));
    EXPECT_NEAR(reading.cpu_seconds, 200, 0.01);
    EXPECT_NEAR(reading.peak_cores, 4, 0.001);
    for (const double cores : {0.5, 1.0, 3.0})
        EXPECT_NEAR(shadow_seconds(reading, cores), 50 * (1 - cores / 4), 0.5) << cores;
    EXPECT_EQ(shadow_seconds(reading, 4), 0);
    EXPECT_THAT(reading.shadow.periods, testing::ElementsAre(0, 0, 500, 0));
}

TEST(Meter, ABurstStallsUnderALimitThatIsFarAboveTheMeanUsage) {
    Meter meter(at(0s), false);
    for (Duration start = 0s; start < 50s; start += 1007ms)
        run(meter, start, 10ms, 8);
    const Reading reading = meter.read(at(51s));
    EXPECT_NEAR(reading.cpu_seconds, 4, 0.001);
    EXPECT_GT(shadow_seconds(reading, 0.5), 1);
    EXPECT_EQ(shadow_seconds(reading, 1), 0);
}

TEST(Meter, AJobThatItsLimitStretchedIsKnownToNeedAllOfItsThreads) {
    Meter meter(at(0s), false);
    run_under_limit(meter, 5s, 4s, 50ms, 4);
    const Reading reading = meter.finish(at(30s));
    EXPECT_NEAR(reading.stalled_seconds, 79 * 0.0875, 0.01);
    EXPECT_NEAR(reading.hidden_seconds, 8, 0.2);
    // With two cores, the job takes two seconds, and is stalled for half of them.
    EXPECT_NEAR(shadow_seconds(reading, 2), 1, 0.25);
    EXPECT_NEAR(reading.peak_cores, 4, 0.4);
}

TEST(Meter, StallsInEveryPeriodHideTheDemandEvenIfTheGroupIsIdleInBetween) {
    Meter meter(at(0s), false);
    for (Duration start = 0s; start < 10s; start += 100ms) {
        run(meter, start, 10ms, 2);
        run(meter, start + 30ms, 15ms, 2);
        meter.add_stall(at(start + 45ms), at(start + 100ms));
    }
    EXPECT_NEAR(meter.finish(at(11s)).hidden_seconds, 10, 0.2);
}

TEST(Meter, OneShortStallDoesNotMakeABusyGroupLookSaturated) {
    Meter meter(at(0s), false);
    run(meter, 0s, 50s, 2);
    for (Duration start = 0s; start < 50s; start += 20ms)
        run(meter, start, 5ms, 2);
    meter.add_stall(at(1s), at(1005ms));
    EXPECT_LT(shadow_seconds(meter.read(at(50s)), 3), 0.1);
}

TEST(Meter, AStartUpIsKeptApartFromTheLoad) {
    Meter meter(at(0s), true);
    run(meter, 1s, 3s, 2);
    Reading reading = meter.read(at(3s));
    EXPECT_EQ(reading.cpu_seconds, 0);
    run(meter, 8s, 10ms);
    reading.merge(meter.read(at(20s)));
    const Startup startup = reading.startup.value_or(Startup());
    EXPECT_NEAR(startup.cpu_seconds, 6, 0.001);
    EXPECT_NEAR(startup.cores, 2, 0.001);
    EXPECT_NEAR(reading.cpu_seconds, 0.01, 0.001);
    EXPECT_EQ(shadow_seconds(reading, 0.5), 0);
}

TEST(Meter, AContainerThatExitsWhileItIsBusyWasAJob) {
    Meter meter(at(0s), true);
    run(meter, 0s, 10s);
    const Reading reading = meter.finish(at(10s));
    EXPECT_EQ(reading.startup, std::nullopt);
    EXPECT_NEAR(shadow_seconds(reading, 0.5), 5, 0.2);
}

TEST(Meter, TimeThatIsSkippedDoesNotCountAsIdle) {
    Meter meter(at(0s), false);
    meter.skip(at(9s));
    EXPECT_THAT(meter.read(at(10s)).shadow.periods, testing::ElementsAre(10, 0, 0, 0));
}

} // namespace
} // namespace ts::sizing
