// The output of `events`: a line for each finding, as text, JSON or CSV.
#pragma once

#include "output/common/event_fields.hpp"
#include "output/common/event_writer.hpp"

namespace ts {

class EventLines : public EventView {
public:
    EventLines(Output& output, Format format, EventTypes types)
        : EventView(output, std::move(types)), format_(format) {}

    void on_start(Time start, const Host& host) override;
    void on_loss(Time time, const Losses& lost) override;
    void on_limit(const GroupInfo& group, Time time) override;
    void on_throttle(const GroupInfo& group, const Throttle& throttle) override;
    void on_stall(const GroupInfo& group, const Stall& stall) override;
    void on_freeze(const GroupInfo& group, const Freeze& freeze) override;
    void on_grant(const GroupInfo& group, const Grant& grant) override;
    void on_period(const GroupInfo& group, const Period& period) override;
    void on_switch(const GroupInfo& group, Time time, const event::Switched& switched) override;

private:
    template <typename Finding>
    void show(EventType type, const GroupInfo& group, Time time, const Finding& finding);
    template <typename Finding>
    void write(std::string_view type, const GroupInfo* group, Time time, const Finding& finding);

    Format format_;
    Fields fields_;
};

} // namespace ts
