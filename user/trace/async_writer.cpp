#include "trace/async_writer.hpp"

#include "base/signals.hpp"

#include <condition_variable>
#include <deque>
#include <thread>

namespace ts::trace {

struct AsyncWriter::Shared {
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<Chunk> queue;
    std::size_t queued_bytes = 0;
    bool closed = false;
    bool done = false;
    std::exception_ptr failure;
    std::thread thread;

    std::optional<Chunk> next() {
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return closed || !queue.empty(); });
        if (queue.empty())
            return std::nullopt;
        Chunk chunk = std::move(queue.front());
        queue.pop_front();
        queued_bytes -= chunk.bytes.size();
        changed.notify_all();
        return chunk;
    }

    void run(const Store& store) {
        std::exception_ptr thrown;
        try {
            while (const auto chunk = next())
                store(&*chunk);
            store(nullptr);
        } catch (...) {
            thrown = std::current_exception();
        }
        const std::lock_guard lock(mutex);
        failure = thrown;
        done = true;
        changed.notify_all();
    }

    void close() {
        const std::lock_guard lock(mutex);
        closed = true;
        changed.notify_all();
    }
};

AsyncWriter::AsyncWriter(Store store, std::size_t backlog)
    : shared_(std::make_unique<Shared>()), backlog_(backlog) {
    const SignalBlocker signals_blocked;
    shared_->thread = std::thread([this, store = std::move(store)] { shared_->run(store); });
}

AsyncWriter::~AsyncWriter() {
    shared_->close();
    shared_->thread.join();
}

void AsyncWriter::add(Chunk chunk, bool is_essential) {
    check();
    const std::lock_guard lock(shared_->mutex);
    if (shared_->queued_bytes >= backlog_ && !is_essential) {
        dropped_events_ += chunk.header.events;
        return;
    }
    shared_->queued_bytes += chunk.bytes.size();
    shared_->queue.push_back(std::move(chunk));
    shared_->changed.notify_all();
}

void AsyncWriter::wait_for_room() {
    std::unique_lock lock(shared_->mutex);
    shared_->changed.wait(lock, [&] { return shared_->done || shared_->queued_bytes < backlog_; });
}

void AsyncWriter::check() const {
    const std::lock_guard lock(shared_->mutex);
    if (shared_->failure)
        std::rethrow_exception(shared_->failure);
}

bool AsyncWriter::close(Duration timeout) {
    shared_->close();
    std::unique_lock lock(shared_->mutex);
    const bool done = shared_->changed.wait_for(lock, timeout, [&] { return shared_->done; });
    lock.unlock();
    check();
    return done;
}

} // namespace ts::trace
