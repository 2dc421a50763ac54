// Encodes events into the records of one chunk.
#pragma once

#include "trace/format.hpp"

#include <unordered_map>

namespace ts::trace {

class Encoder {
public:
    // Adds an event. Its time must not be earlier than that of the previous event.
    void add(const Event& event);

    [[nodiscard]] const Chunk& chunk() const { return chunk_; }
    [[nodiscard]] std::uint64_t events() const {
        return chunk_.header.events_before + chunk_.header.events;
    }

    // Returns the uncompressed chunk, and starts the next one.
    Chunk take();

private:
    struct FieldWriter;
    struct NumberedThread {
        std::shared_ptr<const Thread> thread;
        std::uint64_t number = 0;
    };

    template <typename Payload>
    void add_record(std::uint64_t type, Time time, GroupId group, const Payload& payload);
    std::uint64_t number_of(const std::shared_ptr<const Thread>& thread);
    std::uint64_t number_of(const std::shared_ptr<const Frame>& frame);

    Chunk chunk_;
    // The key is the thread id, or a hash if the thread has no id.
    std::unordered_map<std::uint64_t, NumberedThread> threads_;
    std::uint64_t threads_numbered_ = 0;
    // A frame's number is never used again, so a gap in a trace cannot give a frame a wrong name.
    std::unordered_map<std::shared_ptr<const Frame>, std::uint64_t> frames_;
    std::uint64_t frames_numbered_ = 0;
};

} // namespace ts::trace
