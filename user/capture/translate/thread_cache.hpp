// ThreadCache holds the threads of recent records, so that a thread's events share one Thread
// object.
#pragma once

#include "capture/translate/record.hpp"

#include <array>

namespace ts {

class ThreadCache {
public:
    const std::shared_ptr<const Thread>& thread_of(const ts_task_record& record) {
        const Time started(to_duration(record.start_time));
        Known& known = threads_[record.tid % threads_.size()];
        if (!known.thread || known.thread->tid != record.tid || known.thread->started != started ||
            std::memcmp(known.comm.data(), record.comm, sizeof(record.comm)) != 0) {
            std::ranges::copy(record.comm, known.comm.begin());
            known.thread = std::make_shared<Thread>(
                Thread{record.pid, record.tid, started,
                       std::string(record.comm, strnlen(record.comm, sizeof(record.comm)))});
        }
        return known.thread;
    }

private:
    struct Known {
        std::array<char, TS_COMM_BYTES> comm{};
        std::shared_ptr<const Thread> thread;
    };
    std::array<Known, 4096> threads_;
};

} // namespace ts
