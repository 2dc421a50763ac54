// Looks for runtimes on a thread of its own. Reading a process can block for as long as it is
// throttled, or its file system hangs, and the ring cannot wait for that.
#pragma once

#include "node/cgroup/cgroups.hpp"

namespace ts {

class Scout {
public:
    explicit Scout(const CpuMount& mount);
    Scout(const Scout&) = delete;
    Scout& operator=(const Scout&) = delete;
    // Does not wait for the thread.
    ~Scout();

    void ask(const Cgroup& cgroup);
    std::vector<std::pair<GroupId, std::vector<Runtime>>> take_answers();

private:
    struct Shared;
    std::shared_ptr<Shared> shared_;
};

} // namespace ts
