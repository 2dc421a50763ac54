// Decodes the records of one chunk into events. Nothing in the records is trusted.
#pragma once

#include "trace/format.hpp"

namespace ts::trace {

// A FrameTable holds the latest frames of a trace, because a sample can refer to the frames of
// earlier chunks. The index is the frame's number, modulo max_frames.
using FrameTable = std::vector<std::pair<std::uint64_t, std::shared_ptr<const Frame>>>;

// Sends the chunk's events to the sink, and stops at the first record that is malformed or exceeds
// a limit of the format. If there is such a record, returns the number of events before it.
std::optional<std::uint32_t> decode(const ChunkHeader& header, std::string_view raw,
                                    FrameTable& frames, EventSink& sink);

} // namespace ts::trace
