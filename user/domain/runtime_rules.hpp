// Computes how many threads each language runtime runs at once, by the rules of that language
// runtime. It does no I/O.
#pragma once

#include "event.hpp"

namespace ts {

// A GoBuild holds what the Go linker recorded in a binary.
struct GoBuild {
    std::string version;      // The Go version has the form "1.25.3".
    std::string automaxprocs; // This is the library's version, or empty if it is not linked in.
    std::string default_godebug;
};

// A ProcessContext holds what a language runtime reads when it starts.
struct ProcessContext {
    // This has no value if it cannot be read.
    std::optional<std::vector<std::string>> environment;
    std::optional<std::vector<std::string>> arguments;
    std::uint32_t cpus = 0;
    // This is the limit of the process's own cgroup. Language runtimes read no other limit.
    Limit limit;
    int cgroup_version = 2;
};

LanguageRuntime go_runtime(const GoBuild& build, const ProcessContext& process);
// For these two functions, `version` is empty if it is unknown.
LanguageRuntime jvm_runtime(const std::string& version, const ProcessContext& process);
LanguageRuntime node_runtime(const std::string& version, const ProcessContext& process);
LanguageRuntime dotnet_runtime(const ProcessContext& process);
LanguageRuntime openmp_runtime(const ProcessContext& process);

// Returns the number of threads under another limit, for a language runtime that follows its limit.
std::uint32_t threads_under(const LanguageRuntime& runtime, const Limit& limit, int cgroup_version);

} // namespace ts
