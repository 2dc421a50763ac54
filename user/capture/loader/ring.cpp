#include "capture/loader/ring.hpp"

#include <bpf/libbpf.h>
#include <sys/epoll.h>

namespace ts {

// The map's own descriptor is readable whenever it holds a record. On a busy node that is always,
// and the reader would never sleep. So only the edges are used.
Ring::Ring(int map_fd, std::uint64_t bytes)
    : bytes_(bytes), wake_ups_(epoll_create1(EPOLL_CLOEXEC)) {
    epoll_event edges{.events = EPOLLIN | EPOLLET, .data = {}};
    if (epoll_ctl(wake_ups_.get(), EPOLL_CTL_ADD, map_fd, &edges) == 0)
        ring_ = ring_buffer__new(map_fd, RingDrain::on_record, &drain_, nullptr);
    if (ring_ == nullptr)
        throw Error(ExitStatus::failed, with_reason("cannot map the ring buffer", errno));
}

Ring::~Ring() {
    ring_buffer__free(ring_);
}

void Ring::clear_wake_up() {
    epoll_event edge{};
    epoll_wait(wake_ups_.get(), &edge, 1, 0);
}

void Ring::drain(const RecordSource::RecordHandler& handler) {
    drain_.run([&] { return ring_buffer__consume(ring_); }, bytes_, handler);
}

} // namespace ts
