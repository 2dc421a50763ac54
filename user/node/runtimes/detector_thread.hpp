// Looks for runtimes on a thread of its own. Reading a process can block for as long as it is
// throttled, or its file system hangs, and the ring cannot wait for that.
#pragma once

#include "node/cgroup/cgroups.hpp"

namespace ts {

class RuntimeDetectorThread {
public:
    explicit RuntimeDetectorThread(const CpuMount& mount);
    RuntimeDetectorThread(const RuntimeDetectorThread&) = delete;
    RuntimeDetectorThread& operator=(const RuntimeDetectorThread&) = delete;
    // Does not wait for the thread.
    ~RuntimeDetectorThread();

    void ask(const Cgroup& cgroup);
    std::vector<std::pair<GroupId, std::vector<LanguageRuntime>>> take_answers();

private:
    struct Shared;
    std::shared_ptr<Shared> shared_;
};

} // namespace ts
