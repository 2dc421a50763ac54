#pragma once

#include "analysis/detect/listener.hpp"
#include "serve/flight/recorder.hpp"

namespace ts {

// A FlightTriggerListener has the flight recorder test its triggers on each stall, freeze and
// request. A stall or freeze that has not ended yet is tested once a second.
class FlightTriggerListener : public Listener {
public:
    explicit FlightTriggerListener(FlightRecorder& recorder) : recorder_(recorder) {}

    Time on_time(Time now) override { return now + std::chrono::seconds(1); }

    void on_stall(const GroupInfo& group, const Stall& stall) override {
        recorder_.check_triggers(group, Trigger::On::stall, stall.start, stall.end);
    }
    void on_freeze(const GroupInfo& group, const Freeze& freeze) override {
        recorder_.check_triggers(group, Trigger::On::freeze, freeze.start, freeze.end);
    }
    void on_request(const GroupInfo& group, const Request& request) override {
        if (request.kind != RequestKind::unanswered)
            recorder_.check_triggers(group, Trigger::On::request, request.start, request.end);
    }
    void on_open_stall(const GroupInfo& group, const Stall& stall,
                       const std::optional<Freeze>& freeze) override {
        on_stall(group, stall);
        if (freeze)
            on_freeze(group, *freeze);
    }

private:
    FlightRecorder& recorder_;
};

} // namespace ts
