// Compresses and writes chunks on a separate thread, so that a slow disk never blocks the reader of
// the ring buffer.
#pragma once

#include "trace/format.hpp"

#include <functional>

namespace ts::trace {

class AsyncWriter {
public:
    // New chunks are dropped while this many uncompressed bytes are queued. A reader of the trace
    // counts the dropped events from the header of the next chunk.
    static constexpr std::size_t default_backlog = 8U << 20U;

    // This function is called on the writer's thread with each chunk in turn, and at the end with
    // null.
    using Store = std::function<void(const Chunk* raw)>;

    explicit AsyncWriter(Store store, std::size_t backlog = default_backlog);
    AsyncWriter(const AsyncWriter&) = delete;
    AsyncWriter& operator=(const AsyncWriter&) = delete;
    // Waits until all queued chunks are stored.
    ~AsyncWriter();

    // These two functions rethrow any exception from the Store function. An essential chunk is
    // never dropped.
    void add(Chunk chunk, bool is_essential);
    void check() const;
    // Blocks until the next chunk would not be dropped. Use it only with a source that can wait.
    void wait_for_room();
    // Returns whether all chunks were stored within the timeout.
    bool close(Duration timeout);

    [[nodiscard]] std::uint64_t dropped_events() const { return dropped_events_; }

private:
    struct Shared;
    std::unique_ptr<Shared> shared_;
    std::size_t backlog_;
    std::uint64_t dropped_events_ = 0;
};

} // namespace ts::trace
