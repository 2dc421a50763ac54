// The `events` command lists each stall, freeze, throttle, period, grant and limit.
#pragma once

#include "app/options.hpp"
#include "output/common/event_writer.hpp"

namespace ts {

struct EventsOptions {
    SourceOptions source;
    OutputOptions output;
    std::optional<EventTypes> types;
};

ExitStatus run_events(const EventsOptions& options);

} // namespace ts
