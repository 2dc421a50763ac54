#pragma once

#include "output/common/event_writer.hpp"

namespace ts {

// Returns a writer that prints a line of text for each event.
std::unique_ptr<EventWriter> make_text_event_writer(Output& output, const EventTypes& types);

} // namespace ts
