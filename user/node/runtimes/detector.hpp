// Finds the language runtimes and worker pools of a group by reading /proc. It never runs a program
// or attaches to a process.
#pragma once

#include "node/cgroup/cgroups.hpp"
#include "node/runtimes/go_buildinfo.hpp"

#include <map>

namespace ts {

class RuntimeDetector {
public:
    explicit RuntimeDetector(CpuMount mount);

    // Returns the language runtimes of the oldest processes in the cgroup, and in its descendants
    // that have no limit of their own. Duplicates are returned only once.
    std::vector<LanguageRuntime> find(const std::string& path);

private:
    std::optional<LanguageRuntime> inspect_process(std::uint32_t pid, const Limit& limit);
    const std::optional<GoBuild>& go_build_of(const Fd& binary);

    CpuMount mount_;
    std::vector<Cpu> online_;
    std::map<std::tuple<std::uint64_t, std::uint64_t, std::int64_t>, std::optional<GoBuild>>
        binaries_;
};

} // namespace ts
