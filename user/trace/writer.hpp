// Splits a stream of events into chunks.
#pragma once

#include "trace/encoder.hpp"

#include <functional>

namespace ts::trace {

class Writer : public EventSink {
public:
    // A chunk is written within a second, including the time that records wait to be sorted.
    static constexpr Duration max_chunk_duration = std::chrono::milliseconds(500);

    // The handler receives each chunk, uncompressed.
    using ChunkHandler = std::function<void(Chunk)>;

    explicit Writer(ChunkHandler handler) : handler_(std::move(handler)) {}

    void accept(const Event& event) override;
    void flush();

    [[nodiscard]] std::uint64_t events() const { return encoder_.events(); }

private:
    ChunkHandler handler_;
    Encoder encoder_;
};

} // namespace ts::trace
