#include "node/runtimes/detector.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "domain/runtime_rules.hpp"
#include "node/cgroup/cgroup_files.hpp"
#include "node/host_info.hpp"
#include "node/rooted_fs.hpp"
#include "node/runtimes/cgroup_view.hpp"
#include "node/runtimes/jvm_files.hpp"
#include "node/runtimes/process_files.hpp"
#include "node/runtimes/worker_pools.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

namespace ts {
namespace {

constexpr std::size_t max_cgroups = 32;
constexpr std::size_t max_processes = 32;
constexpr std::size_t max_runtimes = 4;
constexpr std::size_t max_binaries = 1024;
constexpr std::size_t max_first_seen = 4096;

bool is_one_of(std::string_view name, std::string_view names) {
    return std::ranges::count(split(names, ' '), name) > 0;
}

// The start time tells apart two processes that have had the same id. It is the 20th field after
// the name, which can itself contain spaces and parentheses.
std::string start_time_of(const std::string& directory) {
    const std::string stat = read_file(directory + "/stat").value_or("");
    const auto fields = split(std::string_view(stat).substr(stat.rfind(')') + 1), ' ');
    return std::string(fields.size() >= 20 ? fields[19] : "");
}

std::string node_version(const RootedFs& root, const std::string& binary) {
    const std::string header =
        root.read(parent_directory(binary) + "/../include/node/node_version.h", 65536).value_or("");
    std::vector<std::string> parts;
    for (const char* part : {"MAJOR", "MINOR", "PATCH"})
        parts.push_back(leading_version(value_of(header, format("#define NODE_{}_VERSION", part))));
    return parts[0].empty() ? "" : join(parts, ".");
}

bool is_duplicate(const LanguageRuntime& one, const LanguageRuntime& other) {
    // A server's master comes first, because it is older than its workers.
    if (is_one_of(one.kind, "nginx gunicorn uvicorn uwsgi"))
        return one.kind == other.kind;
    return one.kind == other.kind && one.version == other.version && one.threads == other.threads &&
           (one.comm == other.comm || one.kind == "unknown");
}

// A sandbox has several processes, and is listed once, with the process that runs its programs.
void add_sandbox(std::vector<LanguageRuntime>& runtimes, const SandboxProcess& process) {
    const auto listed = std::ranges::find(runtimes, process.runtime.kind, &LanguageRuntime::kind);
    if (listed == runtimes.end()) {
        runtimes.insert(runtimes.begin(), process.runtime);
        runtimes.resize(std::min(runtimes.size(), max_runtimes));
    } else if (process.runs_programs) {
        *listed = process.runtime;
    }
}

} // namespace

RuntimeDetector::RuntimeDetector(CpuMount mount)
    : mount_(std::move(mount)),
      online_(
          parse_cpu_list(read_file(mount_.root + "/sys/devices/system/cpu/online").value_or(""))) {}

const std::optional<GoBuild>& RuntimeDetector::go_build_of(const Fd& binary) {
    struct stat status {};
    fstat(binary.get(), &status);
    if (binaries_.size() >= max_binaries)
        binaries_.clear();
    const auto [found, is_new] =
        binaries_.try_emplace({status.st_dev, status.st_ino, status.st_ctime});
    if (is_new)
        found->second = read_go_build(binary);
    return found->second;
}

std::uint32_t RuntimeDetector::allowed_cpus(std::string_view status) const {
    std::uint32_t count = 0;
    for (const Cpu cpu : parse_cpu_list(value_of(status, "Cpus_allowed_list")))
        count += online_.empty() || std::ranges::binary_search(online_, cpu) ? 1 : 0;
    return count;
}

std::optional<SandboxProcess> RuntimeDetector::inspect_sandbox(std::uint32_t pid) const {
    std::optional<SandboxProcess> sandbox = find_sandbox(mount_.root + "/proc", pid);
    if (sandbox) {
        const std::string status =
            read_file(format("{}/proc/{}/status", mount_.root, pid)).value_or("");
        sandbox->runtime.pid = pid;
        sandbox->runtime.comm = value_of(status, "Name");
        sandbox->runtime.cpus = allowed_cpus(status);
    }
    return sandbox;
}

// The rules give the count for the limit as it is now, but some language runtimes read it only
// once.
void RuntimeDetector::keep_first_size(LanguageRuntime& runtime) {
    if (!runtime.threads)
        return;
    const std::pair key(runtime.pid, start_time_of(format("{}/proc/{}", mount_.root, runtime.pid)));
    const auto first = first_seen_.find(key);
    if (first == first_seen_.end() || first->second.kind != runtime.kind ||
        first->second.version != runtime.version || first->second.settings != runtime.settings) {
        if (first_seen_.size() >= max_first_seen)
            first_seen_.clear();
        if (is_sized_at_start(runtime))
            first_seen_[key] = runtime;
    } else if (first->second.threads != runtime.threads) {
        runtime.threads = first->second.threads;
        runtime.reason = "it chose that number before its limit or its CPUs changed";
        runtime.follows_limit = false;
    }
}

std::optional<LanguageRuntime> RuntimeDetector::inspect_process(std::uint32_t pid,
                                                                const Place& place) {
    const std::string directory = format("{}/proc/{}", mount_.root, pid);
    const Fd binary(open((directory + "/exe").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    // The process has exited, or it is a kernel thread.
    if (!binary && errno != EACCES && errno != EPERM)
        return std::nullopt;
    const std::string path = binary_of(directory).path;
    const std::optional<GoBuild> go = binary ? go_build_of(binary) : std::nullopt;
    const std::string program(base_name(path));
    const std::string proc = mount_.root + "/proc";
    const bool is_other = binary && !go && !is_one_of(program, "java node nodejs");
    const std::string_view pool_kind = is_other ? worker_pool_kind(proc, pid, program) : "";
    if (is_other && pool_kind.empty())
        return std::nullopt;

    const std::string status = read_file(directory + "/status").value_or("");
    const std::string comm(value_of(status, "Name"));
    ProcessContext process{read_nul_separated(directory + "/environ"),
                           read_nul_separated(directory + "/cmdline"), 0, place.limit,
                           mount_.version};
    process.cpus = allowed_cpus(status);
    process.is_pinned = process.cpus < online_.size();
    if (go || program == "java" || is_one_of(pool_kind, "jvm dotnet"))
        process.view = read_cgroup_view(mount_, directory, place.path, place.group);

    LanguageRuntime runtime;
    if (go) {
        runtime = go_runtime(*go, process);
    } else if (is_other) {
        runtime = worker_pool(pool_kind, proc, pid, process);
    } else if ((binary ? program : comm) == "java") {
        runtime = jvm_runtime(read_jvm(directory), process);
    } else if (is_one_of(binary ? program : comm, "node nodejs")) {
        runtime = node_runtime(node_version(RootedFs(directory + "/root"), path), process);
    } else {
        runtime.kind = "unknown";
        runtime.reason = "the program's binary cannot be read";
    }
    runtime.pid = pid;
    if (runtime.comm.empty())
        runtime.comm = comm;
    keep_first_size(runtime);
    return runtime;
}

std::vector<LanguageRuntime> RuntimeDetector::find(const std::string& path) {
    std::vector<LanguageRuntime> runtimes;
    std::size_t cgroups = 0;
    std::size_t processes = 0;
    const auto add = [&](const LanguageRuntime& runtime) {
        if (runtimes.size() < max_runtimes &&
            std::ranges::none_of(runtimes, [&](const LanguageRuntime& other) {
                return is_duplicate(runtime, other);
            }))
            runtimes.push_back(runtime);
    };
    walk_cgroups(mount_, path, [&](const Cgroup& cgroup, const Fd& directory) {
        const Limit limit = read_quota(directory, mount_.version).value_or(Limit());
        if (++cgroups > max_cgroups || (limit.quota && cgroup.path != path))
            return false;
        for (const std::uint32_t pid : read_processes(directory)) {
            LanguageRuntime hidden;
            hidden.kind = "unknown";
            hidden.reason = "the process is in another PID namespace";
            if (++processes > max_processes)
                return false;
            if (pid == 0)
                add(hidden);
            else if (const auto sandbox = inspect_sandbox(pid))
                add_sandbox(runtimes, *sandbox);
            else if (const auto runtime = inspect_process(pid, {cgroup.path, limit, path}))
                add(*runtime);
        }
        return true;
    });
    // gVisor runs each program in a stub process that has no arguments. If runsc has been renamed,
    // or its binary cannot be read, only the name "exe" is left to recognise a stub by.
    if (std::ranges::count(runtimes, "gvisor", &LanguageRuntime::kind) > 0)
        std::erase_if(runtimes, [](const LanguageRuntime& runtime) {
            return runtime.kind != "gvisor" && runtime.comm == "exe";
        });
    return runtimes;
}

} // namespace ts
