// Decodes the records of one chunk into events. Nothing in the records is trusted.
#pragma once

#include "trace/format.hpp"

namespace ts::trace {

// Sends the chunk's events to the sink, and stops at the first record that is malformed or exceeds
// a limit of the format. If there is such a record, returns the number of events before it.
std::optional<std::uint32_t> decode(const ChunkHeader& header, std::string_view raw,
                                    EventSink& sink);

} // namespace ts::trace
