// Finding the Go, Java and Node.js processes of a group, through /proc. None is run or attached to.
#pragma once

#include "node/cgroup/cgroups.hpp"
#include "node/runtimes/go_buildinfo.hpp"

#include <map>

namespace ts {

class RuntimeDetector {
public:
    explicit RuntimeDetector(CpuMount mount);

    // Among the oldest processes of the cgroup, and of those below it that have no limit of their
    // own. Like ones are given once.
    std::vector<LanguageRuntime> find(const std::string& path);

private:
    std::optional<LanguageRuntime> examine(std::uint32_t pid, const Limit& limit);
    const std::optional<GoBuild>& go_build_of(const Fd& binary);

    CpuMount mount_;
    std::vector<Cpu> online_;
    std::map<std::tuple<std::uint64_t, std::uint64_t, std::int64_t>, std::optional<GoBuild>>
        binaries_;
};

} // namespace ts
