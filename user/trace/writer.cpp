#include "trace/writer.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/units.hpp"

namespace ts::trace {
namespace {

// Deflate looks back only 32 KiB, so a larger chunk saves little space. It also loses more events
// if it is damaged.
constexpr std::size_t target_chunk_bytes = 256U << 10U;

} // namespace

void Writer::accept(const Event& event) {
    if (std::holds_alternative<event::Snapshot>(event.what))
        flush();
    encoder_.add(event);
    // The first snapshot is written at once, so that the file can be opened from then on.
    const Chunk& chunk = encoder_.chunk();
    if (events() == 1 || std::holds_alternative<event::End>(event.what) ||
        chunk.bytes.size() >= target_chunk_bytes ||
        chunk.header.last - chunk.header.first >= max_chunk_duration)
        flush();
}

void Writer::flush() {
    if (encoder_.chunk().header.events == 0)
        return;
    Chunk chunk = encoder_.take();
    if (chunk.bytes.size() > max_chunk_bytes)
        throw Error(
            ExitStatus::failed,
            format("a snapshot of these groups needs {}, but the trace format allows at most {}",
                   format_bytes(chunk.bytes.size()), format_bytes(max_chunk_bytes)),
            "Select fewer groups.");
    handler_(std::move(chunk));
}

} // namespace ts::trace
