#include "predict/run_simulation.hpp"
#include "simulator/setups.hpp"

namespace ts::simulator {
namespace {

Summary run(std::span<const Job> jobs, Pacing pacing, std::uint32_t threads,
            std::uint32_t clients = 0) {
    Setup setup = make_setup(4, 10s, 0ms);
    setup.groups = {make_group_setup(1, "/app", {{}, 100ms, {}}, jobs, threads)};
    setup.groups[0].pacing = pacing;
    setup.groups[0].clients = clients;
    return run_simulation(setup);
}

LatencyStats latency_in(const Summary& summary) {
    return summary.groups[0].latency_stats.value_or(LatencyStats());
}

TEST(JobQueue, LetsAThreadServeAnotherJobDuringAPause) {
    const std::vector<Job> jobs(2, {at(1s), 10ms, Job::any_cpu, false, 30ms});
    const LatencyStats stats = latency_in(run(jobs, Pacing::open_loop, 1));
    EXPECT_EQ(stats.latency.time_at(100), 45ms);
    EXPECT_EQ(stats.delay.time_at(100), 5ms);
}

TEST(JobQueue, LetsEachClientWaitForItsReplyAndRepeatsTheRequests) {
    // One client needs 10 ms and then thinks for 40 ms, from 1 s until the last job's time of 6 s.
    std::vector<Job> jobs(10, {at(1s), 10ms, Job::any_cpu, false, {}, 40ms});
    jobs.back().arrival = at(6s);
    EXPECT_EQ(latency_in(run(jobs, Pacing::closed_loop, 1, 1)).count, 101);
}

TEST(JobQueue, StartsAStepWhenTheOneBeforeHasFinishedAndLastedItsTime) {
    const std::vector<Job> jobs{{at(1s), 30ms, Job::any_cpu, false, {}, 50ms},
                                {at(1s), 30ms},
                                {at(2s), 20ms, Job::any_cpu, false, {}, 20ms}};
    EXPECT_EQ(run(jobs, Pacing::steps, 2).duration, 50ms + 20ms);
    EXPECT_EQ(run(jobs, Pacing::steps, 1).duration, 60ms + 20ms);
    EXPECT_EQ(run(jobs, Pacing::repeated_steps, 1).groups[0].stats.usage, 10s);
}

} // namespace
} // namespace ts::simulator
