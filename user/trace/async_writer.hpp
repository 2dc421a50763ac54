// Compresses and writes chunks on a thread of its own, so that a slow disk never holds up the ring.
#pragma once

#include "trace/format.hpp"

#include <functional>

namespace ts::trace {

class AsyncWriter {
public:
    // Past this many raw bytes waiting, chunks are dropped. A reader counts what they held from the
    // next one's header.
    static constexpr std::size_t usual_backlog = 8U << 20U;

    // Is called on the spool's thread, with each chunk in turn, and then with none.
    using Store = std::function<void(const Chunk* raw)>;

    explicit AsyncWriter(Store store, std::size_t backlog = usual_backlog);
    AsyncWriter(const AsyncWriter&) = delete;
    AsyncWriter& operator=(const AsyncWriter&) = delete;
    // Waits for what has been added.
    ~AsyncWriter();

    // These throw what storing has thrown. An essential chunk is never dropped.
    void add(Chunk chunk, bool is_essential);
    void check() const;
    // For a source that can wait: until the next chunk would not be dropped.
    void wait_for_room();
    // Gives whether all has been stored by then.
    bool close(Duration patience);

    [[nodiscard]] std::uint64_t dropped_events() const { return dropped_events_; }

private:
    struct Shared;
    std::unique_ptr<Shared> shared_;
    std::size_t backlog_;
    std::uint64_t dropped_events_ = 0;
};

} // namespace ts::trace
