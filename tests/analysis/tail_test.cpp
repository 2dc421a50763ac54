#include "analysis/requests/tail.hpp"
#include "base/units.hpp"
#include "stream.hpp"

#include <map>
#include <random>

namespace ts {
namespace {

// A Service is traced for 100 s. In some periods, it is frozen for the last part of the period.
class Service {
public:
    Service(int one_period_in, Duration stall) : cycle_(one_period_in * 100ms), stall_(stall) {}

    // Returns the time at which a thread that wants to run at `time` can run.
    [[nodiscard]] Duration next_running(Duration time) const {
        const Duration left = cycle_ - time % cycle_;
        return left <= stall_ ? time + left : time;
    }

    // `serve` returns the start and the end of a request that is sent at the given time.
    template <typename Serve>
    Tail tail(Serve serve, int count = 5000, bool by_server = false, bool complete = true) const {
        std::mt19937 random(1);
        std::multimap<Duration, Duration> starts_by_end;
        for (int i = 0; i < count; ++i) {
            const auto [start, end] = serve(Duration(random() % 95'000'000 * 1us), i);
            starts_by_end.emplace(end, start);
        }
        Aggregator aggregator;
        Stream stream(aggregator, {half_a_cpu()}, {}, host_with_requests());
        auto next = starts_by_end.begin();
        for (Duration now = cycle_; now <= 100s; now += cycle_) {
            stream.stall_and_run(now - stall_, now);
            for (; next != starts_by_end.end() && next->first <= now; ++next)
                stream.send(now, event::Request{.age = now - next->first,
                                                .latency = next->first - next->second,
                                                .timed_by_server = by_server});
        }
        stream.end(100s);
        return tail_of(aggregator.take_total().groups.at(0), complete).value();
    }

    // Returns a server that sleeps for a time that depends on the request's number.
    [[nodiscard]] auto sleeping(Duration (*sleep)(int)) const {
        return [this, sleep](Duration sent, int number) {
            return std::pair(sent, next_running(next_running(sent) + sleep(number)));
        };
    }

private:
    Duration cycle_;
    Duration stall_;
};

Duration one_millisecond(int /*number*/) {
    return 1ms;
}

TEST(TheTail, IsCausedByTheLimitIfQuickRequestsWaitForStallsToEnd) {
    const Service service(5, 80ms);
    const Tail tail = service.tail(service.sleeping(one_millisecond));
    EXPECT_EQ(tail.cause, TailCause::limit);
    EXPECT_EQ(tail.count, 50);
    // The slowest 1% arrive in the first 5 ms of a stall, and then work for 1 ms.
    EXPECT_NEAR(tail.stalled_share, 78.0 / 79, 0.005);
    EXPECT_DOUBLE_EQ(tail.chance_share, 80.0 / 500);
}

TEST(TheTail, IsNotCausedByTheLimitIfTheServerSleepsAndIsBarelyThrottled) {
    const Service service(3, 5ms);
    const Tail tail = service.tail(service.sleeping([](int) -> Duration { return 400ms; }));
    EXPECT_EQ(tail.cause, TailCause::not_limit);
    EXPECT_EQ(tail.reason, Tail::Reason::little_delay);
}

TEST(TheTail, IsNotCausedByTheLimitIfLongRequestsOverlapStallsOnlyByChance) {
    const Service service(2, 80ms);
    const Tail tail = service.tail(
        service.sleeping([](int number) -> Duration { return number % 50 == 0 ? 3s : 1ms; }));
    EXPECT_NEAR(tail.stalled_share, 0.4, 0.02);
    EXPECT_EQ(tail.cause, TailCause::not_limit);
    EXPECT_EQ(tail.reason, Tail::Reason::compared_with_chance);
}

TEST(TheTail, IsOnlyPartlyCausedByTheLimitIfAStallAddsToALongWait) {
    const Service service(20, 80ms);
    EXPECT_EQ(service.tail(service.sleeping([](int) -> Duration { return 120ms; })).cause,
              TailCause::partly_limit);
}

TEST(TheTail, IsUnclearIfTheGroupNearlyAlwaysStalls) {
    const Service service(1, 85ms);
    EXPECT_EQ(service.tail(service.sleeping([](int) -> Duration { return 300ms; })).reason,
              Tail::Reason::always_in_episode);
}

TEST(TheTail, IsUnclearWithFewRequestsOrWithALoss) {
    const Service service(3, 5ms);
    const auto serve = service.sleeping([](int) -> Duration { return 400ms; });
    EXPECT_EQ(service.tail(serve, 19).cause, TailCause::unclear);
    EXPECT_EQ(service.tail(serve, 500, false, false).cause, TailCause::unclear);
}

TEST(TheTail, IsHiddenInTheLogOfAFrozenServerButNotInThatOfAProxy) {
    const Service service(5, 80ms);
    const auto own_clock = [&](Duration sent, int /*number*/) {
        return std::pair(service.next_running(sent), service.next_running(sent));
    };
    const Tail own = service.tail(own_clock, 5000, true);
    EXPECT_EQ(own.cause, TailCause::hidden);
    EXPECT_NEAR(ratio(own.max_p99.value_or(0ms), 80ms), 1, 0.016);
    const Tail proxy = service.tail(service.sleeping(one_millisecond), 5000, true);
    EXPECT_EQ(proxy.cause, TailCause::limit);
}

TEST(Latency, IsUnknownIfOverATenthOfTheRequestsAreUnpaired) {
    RequestStats stats;
    for (int i = 0; i < 9; ++i)
        stats.add({RequestKind::answered, at(0ms), at(1ms)});
    stats.add({RequestKind::unpaired, at(0ms), at(1ms)});
    EXPECT_TRUE(stats.has_latency());
    stats.add({RequestKind::unpaired, at(0ms), at(1ms)});
    EXPECT_FALSE(stats.has_latency());
}

} // namespace
} // namespace ts
