// How many threads each runtime runs at once, by its own rules. No I/O.
#pragma once

#include "event.hpp"
#include "node/runtimes/go_buildinfo.hpp"

namespace ts {

// What a runtime looks at as it starts.
struct Surroundings {
    std::optional<std::vector<std::string>> environment; // nothing if it cannot be read
    std::optional<std::vector<std::string>> arguments;
    std::uint32_t cpus = 0;
    Limit limit; // of its own cgroup, which is the only one that it reads
    int cgroup_version = 2;
};

LanguageRuntime go_runtime(const GoBuild& build, const Surroundings& around);
// The version is empty if it is not known.
LanguageRuntime jvm_runtime(const std::string& version, const Surroundings& around);
LanguageRuntime node_runtime(const std::string& version, const Surroundings& around);

// For one that follows its limit.
std::uint32_t threads_under(const LanguageRuntime& runtime, const Limit& limit, int cgroup_version);

} // namespace ts
