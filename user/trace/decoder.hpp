// The records of one chunk to Events. Nothing in them is trusted.
#pragma once

#include "trace/format.hpp"

namespace ts::trace {

// Hands over the chunk's events, up to the first record that breaks the format or its limits.
// If there is one, gives how many events came before it.
std::optional<std::uint32_t> decode(const ChunkHeader& header, std::string_view raw,
                                    EventSink& sink);

} // namespace ts::trace
