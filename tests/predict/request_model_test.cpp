#include "base/units.hpp"
#include "predict/model/closed_loop.hpp"
#include "predict/model/request_pauses.hpp"
#include "predict/model/step_jobs.hpp"
#include "predict/model/threads.hpp"
#include "support.hpp"

#include <random>

namespace ts {
namespace {

ServedRequest request(Duration start, Duration end, std::uint32_t connection = 0) {
    return {at(start), at(end), at(start), connection};
}

std::vector<double> in_ms(const std::vector<Duration>& times) {
    std::vector<double> values(times.size());
    std::ranges::transform(times, values.begin(),
                           [](Duration time) { return std::round(ratio(time, 1ms)); });
    return values;
}

TEST(RequestCosts, TellAHeavyRequestFromALightOneAndFromBackgroundWork) {
    Activity activity;
    activity.requests = {request(10ms, 15ms), request(20ms, 60ms), request(110ms, 115ms)};
    activity.readings = {{at(0ms), at(100ms), 45ms}, {at(100ms), at(200ms), 25ms}};
    const RequestCosts costs = request_costs(activity, {});
    EXPECT_THAT(in_ms(costs.by_request), ElementsAre(5, 40, 5));
    EXPECT_THAT(in_ms(costs.background), ElementsAre(0, 20));
}

TEST(RequestCosts, AreEqualForRequestsThatQueuedAcrossAFreeze) {
    // One thread serves four requests of 20 ms, and is frozen from 50 to 100 ms.
    Activity activity;
    activity.requests = {request(0ms, 20ms), request(0ms, 40ms), request(0ms, 110ms),
                         request(0ms, 130ms)};
    activity.stalls = activity.freezes = {{at(50ms), at(100ms)}};
    activity.readings = {{at(0ms), at(100ms), 50ms}, {at(100ms), at(200ms), 30ms}};
    const RequestCosts costs = request_costs(activity, {});
    EXPECT_THAT(in_ms(costs.by_request), ElementsAre(20, 20, 20, 20));
    EXPECT_THAT(in_ms(request_pauses(activity, costs, 1)), ElementsAre(0, 0, 0, 0));
}

TEST(RequestCosts, ShowThatARequestUsesSeveralThreads) {
    Activity activity;
    for (Duration start{}; start < 2s; start += 200ms) {
        activity.requests.push_back(request(start + 10ms, start + 30ms));
        activity.readings.push_back({at(start), at(start + 100ms), 78ms});
        activity.readings.push_back({at(start + 100ms), at(start + 200ms), 0ms});
    }
    const RequestCosts costs = request_costs(activity, {});
    EXPECT_EQ(costs.threads_per_request, 4);
    EXPECT_THAT(in_ms(costs.by_request), testing::Each(78));
}

TEST(HelperThreads, AreSeenIfAPeriodUsedMoreCpuTimeThanThePoolCould) {
    Activity activity;
    activity.freezes = {{at(46ms), at(100ms)}};
    activity.readings = {{at(0ms), at(100ms), 50ms}};
    EXPECT_EQ(speed_with_helpers(activity, 1, 4ms), 1);
    activity.readings[0].cpu = 60ms;
    EXPECT_DOUBLE_EQ(speed_with_helpers(activity, 1, 4ms), 1.2);
    EXPECT_EQ(speed_with_helpers(activity, 2, 4ms), 1);
}

TEST(Steps, CanHaveBeenDoneByAllThreadsBeforeTheFirstWasThrottled) {
    Packed packed;
    packed.activity.stalls = {{at(25ms), at(100ms)}};
    packed.activity.freezes = {{at(35ms), at(100ms)}};
    packed.activity.readings = {{at(0ms), at(100ms), 100ms}};
    const auto pieces = [&](Assumption assumption) {
        std::vector<Duration> work;
        for (const auto& job : step_jobs(packed, simulator::Pacing::steps, 4, assumption).jobs)
            work.push_back(job.work);
        return in_ms(work);
    };
    EXPECT_THAT(pieces(Assumption::likely), ElementsAre(30, 30, 30, 10));
    EXPECT_THAT(pieces(Assumption::at_once), ElementsAre(25, 25, 25, 25));
}

TEST(RequestPauses, AreTheTimeThatARequestWaitedForSomethingElse) {
    Activity activity;
    activity.requests = {request(10ms, 45ms), request(120ms, 185ms)};
    activity.readings = {{at(0ms), at(100ms), 5ms}, {at(100ms), at(200ms), 5ms}};
    EXPECT_THAT(in_ms(request_pauses(activity, request_costs(activity, {}), 4)),
                ElementsAre(30, 60));
}

// Each request takes from 5 to 60 ms.
class Traffic {
public:
    Duration latency() { return 5ms + static_cast<Duration::rep>(random_() % 55'000) * 1us; }
    Duration exponential(Duration mean) {
        return scaled(mean, -std::log1p(-static_cast<double>(random_() >> 11U) * 0x1p-53));
    }

    std::vector<ServedRequest> closed(std::uint32_t clients, Duration think, bool has_connections) {
        std::vector<ServedRequest> requests;
        for (std::uint32_t client = 1; client <= clients; ++client) {
            for (Duration time = exponential(think); time < 30s;) {
                const Duration end = time + latency();
                requests.push_back(request(time, end, has_connections ? client : 0));
                time = end + exponential(think) + 50us;
            }
        }
        std::ranges::sort(requests, {}, &ServedRequest::start);
        return requests;
    }

    std::vector<ServedRequest> open(bool is_random, std::uint32_t connections) {
        std::vector<ServedRequest> requests;
        for (Duration time{}; time < 30s; time += is_random ? exponential(20ms) : 20ms) {
            const auto number = static_cast<std::uint32_t>(requests.size());
            requests.push_back(
                request(time, time + latency(), connections > 0 ? number % connections + 1 : 0));
        }
        return requests;
    }

private:
    std::mt19937_64 random_{1}; // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat
};

TEST(AClosedLoop, IsFoundWithOrWithoutConnectionsAndThinkTime) {
    for (const Duration think : {0ms, 100ms}) {
        const auto clients = [&](bool has_connections) {
            return find_closed_loop(Traffic().closed(8, think, has_connections))
                .value_or(ClosedLoop())
                .clients;
        };
        EXPECT_EQ(clients(true), 8);
        EXPECT_NEAR(clients(false), 8, 2);
    }
}

TEST(AClosedLoop, IsNotFoundForRequestsThatArriveAtTheirOwnTimes) {
    EXPECT_FALSE(find_closed_loop(Traffic().open(true, 0)));
    EXPECT_FALSE(find_closed_loop(Traffic().open(false, 0)));
    EXPECT_FALSE(find_closed_loop(Traffic().open(false, 8)));
}

} // namespace
} // namespace ts
