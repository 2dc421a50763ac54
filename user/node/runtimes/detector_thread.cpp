#include "node/runtimes/detector_thread.hpp"

#include "base/signals.hpp"
#include "node/runtimes/detector.hpp"

#include <condition_variable>
#include <thread>
#include <utility>

namespace ts {

struct RuntimeDetectorThread::Shared {
    std::mutex mutex;
    std::condition_variable changed;
    std::map<GroupId, std::string> pending;
    std::vector<std::pair<GroupId, std::vector<LanguageRuntime>>> results;
    bool stopping = false;

    void run(RuntimeDetector detector) {
        std::unique_lock lock(mutex);
        for (;;) {
            changed.wait(lock, [&] { return stopping || !pending.empty(); });
            if (stopping)
                return;
            const auto next = pending.extract(pending.begin());
            lock.unlock();
            std::vector<LanguageRuntime> runtimes = detector.find(next.mapped());
            lock.lock();
            results.emplace_back(next.key(), std::move(runtimes));
        }
    }
};

RuntimeDetectorThread::RuntimeDetectorThread(const CpuMount& mount)
    : shared_(std::make_shared<Shared>()) {
    const SignalBlocker signals_blocked;
    std::thread([shared = shared_, mount] { shared->run(RuntimeDetector(mount)); }).detach();
}

RuntimeDetectorThread::~RuntimeDetectorThread() {
    const std::lock_guard lock(shared_->mutex);
    shared_->stopping = true;
    shared_->changed.notify_one();
}

void RuntimeDetectorThread::enqueue(const Cgroup& cgroup) {
    // The queue grows this long only if the thread is stuck.
    constexpr std::size_t max_pending = 16384;
    const std::lock_guard lock(shared_->mutex);
    if (shared_->pending.size() < max_pending)
        shared_->pending[cgroup.id] = cgroup.path;
    shared_->changed.notify_one();
}

std::vector<std::pair<GroupId, std::vector<LanguageRuntime>>>
RuntimeDetectorThread::take_results() {
    const std::lock_guard lock(shared_->mutex);
    return std::exchange(shared_->results, {});
}

} // namespace ts
