#pragma once

#include "event.hpp"

namespace ts {

// An EventFanOut passes each event to several sinks.
class EventFanOut : public EventSink {
public:
    explicit EventFanOut(std::vector<EventSink*> sinks) : sinks_(std::move(sinks)) {}

    // Returns the only sink if there is just one, which saves a call for each event.
    EventSink& simplest() { return sinks_.size() == 1 ? *sinks_.front() : *this; }

    void accept(const Event& event) override {
        for (EventSink* sink : sinks_)
            sink->accept(event);
    }

private:
    std::vector<EventSink*> sinks_;
};

} // namespace ts
