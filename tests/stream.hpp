// These helpers let a test write a stream of events.
#pragma once

#include "analysis/detect/analyzer.hpp"
#include "analysis/filter/event_filter.hpp"
#include "analysis/summary/aggregator.hpp"
#include "support.hpp"

namespace ts {

// Returns a group with a limit of 50 ms per 100 ms, a full pool and an idle timer.
inline GroupState half_a_cpu(GroupId id = 1, const std::string& path = "/app") {
    return {id, {path, path.substr(1)}, {50ms, 100ms, 0ms}, 50ms, false, 0, 0, {}};
}

class Stream {
public:
    explicit Stream(Listener& listener, std::vector<GroupState> groups = {half_a_cpu()},
                    Selection selection = {}, Host host = {})
        : analyzer_(listener), filter_(std::move(selection), analyzer_) {
        using Contents = event::Snapshot::Contents;
        send(0ms,
             event::Snapshot{
                 std::make_shared<Contents>(Contents{std::move(host), {}, std::move(groups)})},
             0);
    }

    template <typename What> void send(Duration time, What what, GroupId group = 1) {
        filter_.accept({at(time), group, std::move(what)});
    }

    // Throttles one thread on `cpu`, while `running` other threads keep running.
    void throttle(Duration time, Cpu cpu, std::uint32_t running = 0, GroupId group = 1) {
        send(time, event::Runnable{2, running}, group);
        send(time, event::Throttled{cpu}, group);
        send(time, event::Waiting{cpu, 1}, group);
    }

    void unthrottle(Duration time, Cpu cpu, Duration kernel_time = {}, GroupId group = 1) {
        send(time, event::Unthrottled{cpu, kernel_time}, group);
        send(time, event::Waiting{cpu, 0}, group);
    }

    void end_period(Duration time, Duration used, Duration debt = {}) {
        send(time, event::CpuTime{used});
        send(time, event::TimerFired{1, 0, debt, 50ms, true});
    }

    // Adds a stall of one thread, which then runs for `backlog` and takes a slice every 5 ms.
    void stall_and_run(Duration start, Duration end, Duration backlog = {}) {
        throttle(start, 0);
        unthrottle(end, 0);
        for (Duration run{}; run < backlog; run += 5ms)
            send(end + run, event::Granted{0, GrantKind::slice, 5ms, 5ms});
    }

    void end(Duration time) { send(time, event::End{}, 0); }

private:
    Analyzer analyzer_;
    EventFilter filter_;
};

inline Host host_with_requests() {
    Host host;
    host.tick = 4ms;
    host.requests = RequestSource::sockets;
    return host;
}

struct AnalysisResults : Listener {
    void on_throttle(const GroupInfo&, const Throttle& result) override {
        throttles.push_back(result);
    }
    void on_stall(const GroupInfo&, const Stall& result) override { stalls.push_back(result); }
    void on_freeze(const GroupInfo&, const Freeze& result) override { freezes.push_back(result); }
    void on_period(const GroupInfo&, const Period& result) override { periods.push_back(result); }
    void on_episode(const GroupInfo&, const Episode& result) override {
        episodes.push_back(result);
    }
    void on_request(const GroupInfo&, const Request& result) override {
        requests.push_back(result);
    }
    void on_group(const GroupInfo& result, Time) override { paths.push_back(result.identity.path); }

    std::vector<Throttle> throttles;
    std::vector<Stall> stalls;
    std::vector<Freeze> freezes;
    std::vector<Period> periods;
    std::vector<Episode> episodes;
    std::vector<Request> requests;
    std::vector<std::string> paths;
};

MATCHER_P2(Spans, start, end, "") {
    return arg.start == at(start) && arg.end == at(end);
}

struct Summaries {
    explicit Summaries(Duration interval = 1h)
        : aggregator(interval,
                     [this](const Summary& result, bool) { intervals.push_back(result); }) {}

    std::vector<Summary> intervals;
    Aggregator aggregator;
};

} // namespace ts
