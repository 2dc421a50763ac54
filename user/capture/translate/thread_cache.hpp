// ThreadCache holds the threads of recent records, so that a thread's events share one Thread
// object.
#pragma once

#include "capture/translate/record.hpp"

#include <array>

namespace ts {

class ThreadCache {
public:
    const std::shared_ptr<const Thread>& thread_of(const ts_task_record& record) {
        const std::string_view comm(record.comm, strnlen(record.comm, sizeof(record.comm)));
        const Time started(to_duration(record.start_time));
        std::shared_ptr<const Thread>& known = threads_[record.tid % threads_.size()];
        if (!known || known->tid != record.tid || known->started != started || known->comm != comm)
            known = std::make_shared<Thread>(
                Thread{record.pid, record.tid, started, std::string(comm)});
        return known;
    }

private:
    std::array<std::shared_ptr<const Thread>, 4096> threads_;
};

} // namespace ts
