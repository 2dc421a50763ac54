// These tests make up the records of connections. vmtests/ checks the probes with real servers.
#include "capture/requests/request_tracker.hpp"
#include "support.hpp"

namespace ts {
namespace {

using testing::Each;
using testing::Field;
using testing::SizeIs;

struct Seen {
    RequestKind kind;
    Duration start;
    Duration end;
    bool operator==(const Seen&) const = default;
};

Seen answered(Duration start, Duration end) {
    return {RequestKind::answered, start, end};
}

// Requests acts as the probes would for one connection at a time.
class Requests : public testing::Test, private EventSink {
public:
    Requests() {
        group_.id = 2;
        group_.group.emplace();
        group_.watched_since = at(0s);
    }

    void arrive(Duration time, std::uint32_t bytes) {
        received_ += bytes;
        if (first_unread_.arrival_time != 0)
            return send(TS_SOCKET_ARRIVAL, time, {{}, 0, received_, 0, 0, 0, 0});
        first_unread_.arrival_time = static_cast<__u64>((time + origin).count());
        first_unread_.arrival_position = received_;
        first_unread_.arrival_unread = received_ - read_;
    }
    void read(Duration time, std::uint32_t leaving = 0) {
        first_unread_.position = read_ = received_ - leaving;
        send(TS_SOCKET_READ, time, std::exchange(first_unread_, {}));
    }
    void receive(Duration time, std::uint32_t bytes) {
        arrive(time, bytes);
        read(time);
    }
    void write(Duration time, std::uint32_t bytes = 200) {
        send(TS_SOCKET_WRITE, time, {{}, 0, written_ += bytes, 0, 0, 0, 0});
    }
    void close(Duration time) {
        send(TS_SOCKET_CLOSE, time, {});
        use_new_connection();
    }
    void use_new_connection(std::uint32_t position = 0) {
        ++connection_;
        received_ = read_ = written_ = position;
    }
    void lose_arrival() { first_unread_ = {}; }
    void wait_until(Duration time) {
        tracker.advance(std::exchange(now_, at(time + origin)), at(time + origin));
    }

    static constexpr Duration origin = 1h; // The group has been watched since the boot.
    std::vector<Seen> seen;
    std::uint64_t lost = 0;
    CgroupTree tree;
    RequestTracker tracker{tree, *this};

private:
    void send(ts_kind kind, Duration time, ts_socket_record record) {
        wait_until(time);
        record.header.kind = kind;
        record.header.time = static_cast<__u64>((time + origin).count());
        record.connection = connection_;
        record.header.cgroup_id = group_.id;
        tracker.apply(record);
        wait_until(time);
    }
    void accept(const Event& event) override {
        if (const auto* loss = std::get_if<event::Loss>(&event.what)) {
            lost += loss->lost.requests;
            return;
        }
        const auto& request = std::get<event::Request>(event.what);
        const Duration end = event.time.time_since_epoch() - origin - request.age;
        seen.push_back({request.kind, end - request.latency, end});
    }

    CgroupNode& group_ = tree.nodes()[2];
    Time now_;
    std::uint64_t connection_ = 1;
    std::uint32_t received_ = 0;
    std::uint32_t read_ = 0;
    std::uint32_t written_ = 0;
    ts_socket_record first_unread_{};
};

TEST_F(Requests, LastFromTheFirstArrivalToTheLastWrite) {
    arrive(0ms, 150);
    arrive(1ms, 4000);
    read(80ms, 100);
    read(81ms);
    write(82ms);
    write(190ms);
    receive(300ms, 150);
    write(301ms);
    close(900ms);
    EXPECT_THAT(seen, ElementsAre(answered(0ms, 190ms), answered(300ms, 301ms)));
}

TEST_F(Requests, AreReportedAfterASecondOfQuietOnAnOpenConnection) {
    receive(0ms, 150);
    write(5ms);
    wait_until(900ms);
    EXPECT_THAT(seen, IsEmpty());
    wait_until(1100ms);
    EXPECT_THAT(seen, ElementsAre(answered(0ms, 5ms)));
}

TEST_F(Requests, WaitForALateReplyAndAreUnansweredIfNoneComes) {
    receive(0ms, 150);
    write(30s);
    receive(31s, 150);
    close(40s);
    EXPECT_THAT(seen, ElementsAre(answered(0s, 30s), Seen{RequestKind::unanswered, 31s, 40s}));
}

TEST_F(Requests, AreUnansweredIfTheTraceEndsBeforeTheirReply) {
    receive(0ms, 150);
    write(1ms);
    receive(10ms, 150);
    write(50ms);
    tracker.flush(at(30ms + origin));
    EXPECT_THAT(seen, ElementsAre(answered(0ms, 1ms), Seen{RequestKind::unanswered, 10ms, 30ms}));
}

TEST_F(Requests, ArePairedWherePositionsWrapAround) {
    use_new_connection(UINT32_MAX - 200);
    for (const Duration time : {0ms, 10ms, 20ms}) {
        receive(time, 150);
        write(time + 1ms);
    }
    close(30ms);
    EXPECT_THAT(seen, ElementsAre(answered(0ms, 1ms), answered(10ms, 11ms), answered(20ms, 21ms)));
}

TEST_F(Requests, IncludeTheTlsHandshakeButNotTheClosingAlerts) {
    arrive(0ms, 517);
    read(80ms);
    write(81ms, 1500);
    arrive(82ms, 80);
    arrive(83ms, 140);
    read(84ms, 140);
    write(84ms, 500); // These are session tickets, which cross the request.
    read(85ms);
    write(86ms);
    receive(87ms, 24);
    write(88ms, 24);
    close(89ms);
    EXPECT_THAT(seen, ElementsAre(answered(0ms, 86ms)));
}

TEST_F(Requests, LeaveOutAHandshakeThatWasMadeInAdvance) {
    receive(0ms, 200);
    write(1ms, 1500);
    receive(2ms, 42);
    receive(2ms, 6 + 45);
    write(3ms, 51);
    receive(5s, 140);
    write(5001ms);
    write(5500ms, 31);
    close(5501ms);
    EXPECT_THAT(seen, ElementsAre(answered(5s, 5001ms)));
}

TEST_F(Requests, DoNotIncludeHandshakesThatTheClientGaveUp) {
    for (int i = 0; i < 3; ++i) {
        receive(i * 10ms, 517);
        write(i * 10ms, 1500);
        receive(i * 10ms, 64);
        close(i * 10ms);
    }
    receive(100ms, 517);
    write(180ms, 1500);
    close(2s);
    receive(3s, 516);
    write(3001ms, 1500);
    close(3002ms);
    EXPECT_THAT(seen, ElementsAre(answered(3s, 3001ms)));
}

TEST_F(Requests, AreNotTakenForAHandshakeIfTheyAllHaveItsSize) {
    for (int i = 0; i < 4; ++i) {
        receive(i * 10ms, 126);
        write(i * 10ms + 1ms);
    }
    close(1s);
    EXPECT_THAT(seen, SizeIs(4));
}

TEST_F(Requests, AreUnpairedIfTheNextOneArrivesBeforeTheReply) {
    receive(0ms, 150);
    write(1ms);
    receive(10ms, 150);
    for (const Duration time : {11ms, 21ms, 31ms}) {
        arrive(time, 150);
        write(time + 2ms);
        read(time + 3ms);
    }
    close(40ms);
    ASSERT_THAT(seen, SizeIs(5));
    EXPECT_THAT(seen, Each(Field(&Seen::kind, RequestKind::unpaired)));
    EXPECT_EQ(seen.back(), (Seen{RequestKind::unpaired, 31ms, 34ms}));
}

TEST_F(Requests, ThatPileUpInAStallEachKeepTheirOwnArrival) {
    use_new_connection(5000);
    for (const Duration time : {0ms, 20ms, 40ms})
        arrive(time, 50);
    read(80ms);
    write(81ms);
    close(90ms);
    constexpr RequestKind unpaired = RequestKind::unpaired;
    EXPECT_THAT(seen, ElementsAre(Seen{unpaired, 0ms, 80ms}, Seen{unpaired, 20ms, 80ms},
                                  Seen{unpaired, 40ms, 80ms}));
}

TEST_F(Requests, AreUnpairedAfterAnHttp2SettingsAcknowledgement) {
    receive(0ms, 120);
    write(1ms);
    receive(2ms, 9);
    receive(3ms, 20);
    write(4ms);
    close(5ms);
    ASSERT_THAT(seen, SizeIs(3));
    EXPECT_THAT(seen, Each(Field(&Seen::kind, RequestKind::unpaired)));
}

TEST_F(Requests, AreUnpairedIfGrpcPingsOnATlsConnectionFromBeforeTheTrace) {
    use_new_connection(5000);
    for (const Duration time : {0ms, 100ms, 200ms}) {
        receive(time, 90);
        write(time + 1ms, 22 + 13 + 17);
        receive(time + 2ms, 22 + 17);
        write(time + 9ms, 120);
    }
    close(1s);
    ASSERT_THAT(seen, SizeIs(6));
    EXPECT_THAT(seen, Each(Field(&Seen::kind, RequestKind::unpaired)));
}

TEST_F(Requests, StayPairedAfterOneClientPausedInsideARequest) {
    receive(0ms, 150);
    receive(50ms, 20);
    write(51ms);
    receive(60ms, 150);
    write(61ms);
    close(70ms);
    EXPECT_THAT(seen, testing::Contains(answered(60ms, 61ms)));
}

TEST_F(Requests, AreLostIfTheirArrivalWasMissedAndTheirReplyIsNotGivenToAnother) {
    receive(0ms, 150);
    write(1ms);
    arrive(10ms, 150);
    lose_arrival();
    read(11ms);
    write(500ms);
    close(700ms);
    EXPECT_THAT(seen, ElementsAre(answered(0ms, 1ms)));
    EXPECT_EQ(lost, 1);
}

TEST_F(Requests, OnTooManyConnectionsAreLostUntilIdleOnesAreForgotten) {
    for (std::size_t i = 0; i < RequestTracker::max_connections + 3; ++i) {
        receive(0ms, 150);
        write(0ms);
        use_new_connection();
    }
    wait_until(3min);
    EXPECT_EQ(lost, 3);
    receive(4min, 150);
    write(4min);
    close(4min);
    EXPECT_EQ(seen.size(), RequestTracker::max_connections + 1);
}

} // namespace
} // namespace ts
