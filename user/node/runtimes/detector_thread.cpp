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
    std::map<GroupId, std::string> questions;
    std::vector<std::pair<GroupId, std::vector<LanguageRuntime>>> answers;
    bool dismissed = false;

    void run(RuntimeDetector finder) {
        std::unique_lock lock(mutex);
        for (;;) {
            changed.wait(lock, [&] { return dismissed || !questions.empty(); });
            if (dismissed)
                return;
            const auto question = questions.extract(questions.begin());
            lock.unlock();
            std::vector<LanguageRuntime> runtimes = finder.find(question.mapped());
            lock.lock();
            answers.emplace_back(question.key(), std::move(runtimes));
        }
    }
};

RuntimeDetectorThread::RuntimeDetectorThread(const CpuMount& mount)
    : shared_(std::make_shared<Shared>()) {
    const NoSignals for_the_thread;
    std::thread([shared = shared_, mount] { shared->run(RuntimeDetector(mount)); }).detach();
}

RuntimeDetectorThread::~RuntimeDetectorThread() {
    const std::lock_guard lock(shared_->mutex);
    shared_->dismissed = true;
    shared_->changed.notify_one();
}

void RuntimeDetectorThread::ask(const Cgroup& cgroup) {
    // The queue grows this long only if the thread is stuck.
    constexpr std::size_t max_questions = 16384;
    const std::lock_guard lock(shared_->mutex);
    if (shared_->questions.size() < max_questions)
        shared_->questions[cgroup.id] = cgroup.path;
    shared_->changed.notify_one();
}

std::vector<std::pair<GroupId, std::vector<LanguageRuntime>>>
RuntimeDetectorThread::take_answers() {
    const std::lock_guard lock(shared_->mutex);
    return std::exchange(shared_->answers, {});
}

} // namespace ts
