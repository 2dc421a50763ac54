// A TimelineBuilder is a listener that fills a Timeline.
#pragma once

#include "analysis/detect/listener.hpp"
#include "analysis/timeline/timeline.hpp"

namespace ts {

class TimelineBuilder : public Listener {
public:
    Timeline& timeline() { return timeline_; }

    void on_start(Time start, const Host& host) override;
    void on_group(const GroupInfo& group, Time time) override;
    void on_limit(const GroupInfo& group, Time time) override;
    void on_cpu_time(const GroupInfo& group, Time time, Duration used) override;
    void on_runnable(const GroupInfo& group, Time time, std::uint32_t threads) override;
    void on_pool(const GroupInfo& group, Time time, Duration pool) override;
    void on_throttle(const GroupInfo& group, const Throttle& throttle) override;
    void on_stall(const GroupInfo& group, const Stall& stall) override;
    void on_freeze(const GroupInfo& group, const Freeze& freeze) override;
    void on_grant(const GroupInfo& group, const Grant& grant) override;
    void on_period(const GroupInfo& group, const Period& period) override;
    void on_request(const GroupInfo& group, const Request& request) override;

private:
    void record_limit(const GroupInfo& group, Time time);
    TimelineEvents* events_at(GroupId id, Time time) {
        return timeline_.events_at(timeline_.of(id), time);
    }

    Timeline timeline_;
};

} // namespace ts
