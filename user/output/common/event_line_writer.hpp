#pragma once

#include "base/wall_time.hpp"
#include "output/common/event_writer.hpp"
#include "query/event_fields.hpp"

namespace ts {

// These values start the line of an event of any type.
struct EventHead {
    std::string_view type;  // This is the name for scripts, so it must not change.
    std::string_view label; // This is the name for people.
    const GroupInfo* group; // It is null for a loss.
    WallTime time;
};

// An EventLineWriter writes one line for each event. `Lines` provides the static functions
// `header()` and `line(const EventHead&, const Result&)`.
template <typename Lines> class EventLineWriter : public EventWriter {
public:
    using EventWriter::EventWriter;

    void on_start(Time start, const Host& host) override {
        EventWriter::on_start(start, host);
        output().write(Lines::header());
    }
    void on_loss(Time time, const Losses& lost) override {
        EventWriter::on_loss(time, lost);
        output().write(Lines::line({"loss", "loss", nullptr, to_wall_time(time, unix_offset())},
                                   DatedLoss{time, lost}));
    }
    void on_limit(const GroupInfo& group, Time time) override {
        write(EventType::limit, "limit", group, time, LimitWrite{time, group.limit});
    }
    void on_switch(const GroupInfo& group, Time time, const event::Switched& switched) override {
        write(EventType::thread_switch, "switch", group, time, ThreadSwitch{time, switched});
    }
    void on_throttle(const GroupInfo& group, const Throttle& throttle) override {
        write(EventType::throttle, "throttle", group, throttle.start, throttle);
    }
    void on_stall(const GroupInfo& group, const Stall& stall) override {
        write(EventType::stall, "stall", group, stall.start, stall);
    }
    void on_freeze(const GroupInfo& group, const Freeze& freeze) override {
        write(EventType::freeze, "stop", group, freeze.start, freeze);
    }
    void on_grant(const GroupInfo& group, const Grant& grant) override {
        write(EventType::grant, "grant", group, grant.time, grant);
    }
    void on_period(const GroupInfo& group, const Period& period) override {
        write(EventType::period, "period", group, period.start, period);
    }
    void on_episode(const GroupInfo& group, const Episode& episode) override {
        write(EventType::episode, "episode", group, episode.start, episode);
    }
    void on_request(const GroupInfo& group, const Request& request) override {
        write(EventType::request, "request", group, request.start, request);
    }

private:
    template <typename Result>
    void write(EventType type, std::string_view name, const GroupInfo& group, Time time,
               const Result& result) {
        if (count_if_wanted(type))
            output().write(Lines::line({name, event_type_labels()[static_cast<std::size_t>(type)],
                                        &group, to_wall_time(time, unix_offset())},
                                       result));
    }
};

} // namespace ts
