// The group that --limit makes for a command: the only thing on the node that the tool changes.
#pragma once

#include "base/file.hpp"
#include "node/cgroup/cgroups.hpp"

namespace ts {

class TemporaryGroup {
public:
    TemporaryGroup(CpuMount mount, const Limit& limit);
    TemporaryGroup(const TemporaryGroup&) = delete;
    TemporaryGroup& operator=(const TemporaryGroup&) = delete;
    // Processes that the command left behind go on running, in the tracer's own cgroup.
    ~TemporaryGroup();

    [[nodiscard]] const Cgroup& cgroup() const { return cgroup_; }

    // A process joins by writing "0" to this.
    [[nodiscard]] int procs_fd() const { return entrance_.get(); }

private:
    void set(const std::string& file, const std::string& value) const;
    void apply(const Limit& limit) const;
    void remove() const;

    CpuMount mount_;
    Cgroup cgroup_;
    std::string directory_;
    Fd entrance_;
};

} // namespace ts
