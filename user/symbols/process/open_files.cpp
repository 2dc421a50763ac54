#include "symbols/process/open_files.hpp"

#include <sys/resource.h>

#include <atomic>
#include <condition_variable>
#include <thread>
#include <utility>
#include <vector>

namespace ts::symbols {
namespace {

constexpr rlim_t max_open_files = 16384;

struct Closer {
    std::atomic<rlim_t> open_files = 0;
    std::mutex mutex;
    std::condition_variable changed;
    std::vector<std::pair<void (*)(const void*), const void*>> waiting;

    [[noreturn]] void run() {
        for (;;) {
            std::unique_lock lock(mutex);
            changed.wait(lock, [&] { return !waiting.empty(); });
            const auto taken = std::exchange(waiting, {});
            lock.unlock();
            for (const auto& [close, holder] : taken) {
                close(holder);
                --open_files;
            }
        }
    }
};

// It is never freed, because its thread runs until the process exits. The thread that starts it
// has all signals blocked.
Closer& closer() {
    static Closer* const only = [] {
        auto* made = new Closer;
        std::thread([made] { made->run(); }).detach();
        return made;
    }();
    return *only;
}

} // namespace

bool has_room_for_file() {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    return closer().open_files < std::min(limit.rlim_cur / 2, max_open_files);
}

std::function<void(const void*)> count_open_file(void (*close)(const void*)) {
    ++closer().open_files;
    return [close](const void* holder) {
        const std::lock_guard lock(closer().mutex);
        closer().waiting.emplace_back(close, holder);
        closer().changed.notify_one();
    };
}

} // namespace ts::symbols
