// Manages the cgroup that --limit creates for a command. Creating it is the only change that the
// tool makes to the node.
#pragma once

#include "base/file.hpp"
#include "node/cgroup/cgroups.hpp"

namespace ts {

class TemporaryGroup {
public:
    TemporaryGroup(CpuMount mount, const Limit& limit);
    TemporaryGroup(const TemporaryGroup&) = delete;
    TemporaryGroup& operator=(const TemporaryGroup&) = delete;
    // Removes the cgroup. Processes that are still in it move to the tracer's cgroup and keep
    // running.
    ~TemporaryGroup();

    [[nodiscard]] const Cgroup& cgroup() const { return cgroup_; }

    // Returns the open cgroup.procs file. A process joins the cgroup by writing "0" to it.
    [[nodiscard]] int procs_fd() const { return procs_file_.get(); }

private:
    void write_setting(const std::string& file, const std::string& value) const;
    void apply(const Limit& limit) const;
    void remove() const;

    CpuMount mount_;
    Cgroup cgroup_;
    std::string directory_;
    Fd procs_file_;
};

} // namespace ts
