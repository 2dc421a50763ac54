// A Ring is the reader's end of the ring buffer.
#pragma once

#include "base/file.hpp"
#include "capture/loader/ring_drain.hpp"

struct ring_buffer;

namespace ts {

class Ring {
public:
    Ring(int map_fd, std::uint64_t bytes);
    Ring(const Ring&) = delete;
    Ring& operator=(const Ring&) = delete;
    ~Ring();

    // Returns a descriptor that is readable from the probes' wake-up until clear_wake_up().
    [[nodiscard]] int wake_fd() const { return wake_ups_.get(); }
    void clear_wake_up();
    void drain(const RecordSource::RecordHandler& handler);

private:
    std::uint64_t bytes_;
    RingDrain drain_;
    Fd wake_ups_;
    ring_buffer* ring_ = nullptr;
};

} // namespace ts
