// The files and roots of containers are closed on a thread of their own. The last close of a
// container's file unmounts its file system, which waits until the node's disk has been written.
#pragma once

#include <functional>
#include <memory>

namespace ts::symbols {

// Returns false if so many are open that the tracer's other work could run out of descriptors.
bool has_room_for_file();

// Counts one more open file. The function that it returns has `close` called on that thread.
std::function<void(const void*)> count_open_file(void (*close)(const void*));

// `Holder` is a type that holds one descriptor.
template <typename Holder> std::shared_ptr<const Holder> keep_open(Holder holder) {
    return {new Holder(std::move(holder)),
            count_open_file([](const void* one) { delete static_cast<const Holder*>(one); })};
}

} // namespace ts::symbols
