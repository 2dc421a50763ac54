#include "node/runtimes/detector.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "domain/runtime_rules.hpp"
#include "node/cgroup/cgroup_files.hpp"
#include "node/host_info.hpp"
#include "node/rooted_fs.hpp"
#include "node/runtimes/worker_pools.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>

namespace ts {
namespace {

constexpr std::size_t max_cgroups = 32;
constexpr std::size_t max_processes = 32;
constexpr std::size_t max_runtimes = 4;
constexpr std::size_t max_binaries = 1024;

std::string link_target(const std::string& path) {
    std::string target(PATH_MAX, '\0');
    target.resize(static_cast<std::size_t>(
        std::max<ssize_t>(0, readlink(path.c_str(), target.data(), target.size()))));
    constexpr std::string_view deleted = " (deleted)";
    return target.substr(0, target.size() - (target.ends_with(deleted) ? deleted.size() : 0));
}

std::string parent_directory(const std::string& path) {
    return path.substr(0, path.rfind('/'));
}

std::string leading_version(std::string_view text) {
    return std::string(
        text.substr(0, std::min<std::size_t>(text.find_first_not_of("0123456789._"), 32)));
}

// `binary` is HOME/bin/java, or in Java 8 HOME/jre/bin/java.
std::string java_version(const RootedFs& root, const std::string& binary) {
    constexpr std::string_view key = "JAVA_VERSION=\"";
    for (const char* release : {"/../release", "/../../release"}) {
        const std::string text = root.read(parent_directory(binary) + release, 65536).value_or("");
        if (const std::size_t start = text.find(key); start != std::string::npos)
            return leading_version(std::string_view(text).substr(start + key.size()));
    }
    return {};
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
    if (std::ranges::count(split("nginx gunicorn uvicorn uwsgi", ' '), one.kind) > 0)
        return one.kind == other.kind;
    return one.kind == other.kind && one.version == other.version && one.threads == other.threads &&
           (one.comm == other.comm || one.kind == "unknown");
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

std::optional<LanguageRuntime> RuntimeDetector::inspect_process(std::uint32_t pid,
                                                                const Limit& limit) {
    const std::string directory = format("{}/proc/{}", mount_.root, pid);
    const Fd binary(open((directory + "/exe").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    // The process has exited, or it is a kernel thread.
    if (!binary && errno != EACCES && errno != EPERM)
        return std::nullopt;
    const std::string path = link_target(directory + "/exe");
    const std::optional<GoBuild> go = binary ? go_build_of(binary) : std::nullopt;
    const std::string program = path.substr(path.rfind('/') + 1);
    const auto is_one_of = [](std::string_view name, std::string_view names) {
        return std::ranges::count(split(names, ' '), name) > 0;
    };
    const std::string proc = mount_.root + "/proc";
    const bool is_other = binary && !go && !is_one_of(program, "java node nodejs");
    const std::string_view pool_kind = is_other ? worker_pool_kind(proc, pid, program) : "";
    if (is_other && pool_kind.empty())
        return std::nullopt;

    const std::string status = read_file(directory + "/status").value_or("");
    const std::string comm(value_of(status, "Name"));
    ProcessContext process{read_nul_separated(directory + "/environ"),
                           read_nul_separated(directory + "/cmdline"), 0, limit, mount_.version};
    for (const Cpu cpu : parse_cpu_list(value_of(status, "Cpus_allowed_list")))
        process.cpus += online_.empty() || std::ranges::binary_search(online_, cpu) ? 1 : 0;

    const RootedFs root(directory + "/root");
    LanguageRuntime runtime;
    if (go) {
        runtime = go_runtime(*go, process);
    } else if (is_other) {
        runtime = worker_pool(pool_kind, proc, pid, process);
    } else if ((binary ? program : comm) == "java") {
        runtime = jvm_runtime(java_version(root, path), process);
    } else if (is_one_of(binary ? program : comm, "node nodejs")) {
        runtime = node_runtime(node_version(root, path), process);
    } else {
        runtime.kind = "unknown";
        runtime.reason = "the program's binary cannot be read";
    }
    runtime.pid = pid;
    if (runtime.comm.empty())
        runtime.comm = comm;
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
        const Limit limit = read_limit(directory, mount_.version).value_or(Limit());
        if (++cgroups > max_cgroups || (limit.quota && cgroup.path != path))
            return false;
        for (const std::uint32_t pid : read_processes(directory)) {
            LanguageRuntime hidden;
            hidden.kind = "unknown";
            hidden.reason = "the process is in another PID namespace";
            if (++processes > max_processes)
                return false;
            if (const auto runtime = pid == 0 ? hidden : inspect_process(pid, limit))
                add(*runtime);
        }
        return true;
    });
    return runtimes;
}

} // namespace ts
