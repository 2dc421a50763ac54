// Detects language runtimes on a separate thread. Reading a process's files can block while that
// process is throttled or its file system hangs, and the reader of the ring buffer cannot wait that
// long.
#pragma once

#include "node/cgroup/cgroups.hpp"

namespace ts {

class RuntimeDetectorThread {
public:
    explicit RuntimeDetectorThread(const CpuMount& mount);
    RuntimeDetectorThread(const RuntimeDetectorThread&) = delete;
    RuntimeDetectorThread& operator=(const RuntimeDetectorThread&) = delete;
    // The destructor does not wait for the thread.
    ~RuntimeDetectorThread();

    void enqueue(const Cgroup& cgroup);
    std::vector<std::pair<GroupId, std::vector<LanguageRuntime>>> take_results();

private:
    struct Shared;
    std::shared_ptr<Shared> shared_;
};

} // namespace ts
