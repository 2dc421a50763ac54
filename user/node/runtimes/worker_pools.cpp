#include "node/runtimes/worker_pools.hpp"

#include "base/file.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

namespace ts {
namespace {

constexpr std::size_t max_bytes = 1U << 20U;
constexpr std::uint32_t max_counted = 1024;

std::string_view base_name(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

// The folder of a process's threads has a link for each of them, and two more.
bool has_several_threads(const std::string& directory) {
    struct stat status {};
    return stat((directory + "/task").c_str(), &status) == 0 && status.st_nlink > 3;
}

std::uint32_t count_threads_named(const std::string& directory, std::string_view prefix) {
    std::uint32_t seen = 0;
    std::uint32_t named = 0;
    std::error_code error;
    for (std::filesystem::directory_iterator task(directory + "/task", error), end;
         !error && task != end && seen++ < max_counted; task.increment(error))
        named +=
            read_file(task->path().string() + "/comm").value_or("").starts_with(prefix) ? 1 : 0;
    return named;
}

// Gunicorn can replace its arguments with a title, such as `gunicorn: master [app]`.
std::string_view python_server(const std::string& directory) {
    const auto words =
        read_nul_separated(directory + "/cmdline").value_or(std::vector<std::string>());
    constexpr std::size_t words_up_to_script = 4;
    for (std::size_t i = 0; i < std::min(words.size(), words_up_to_script); ++i) {
        const std::string_view word = words[i];
        for (const std::string_view server : {"gunicorn", "uvicorn"}) {
            if (base_name(word) == server || word.starts_with(format("{}: ", server)))
                return server;
        }
    }
    return {};
}

std::string_view library_kind(const std::string& directory) {
    const std::string maps = read_file(directory + "/maps", max_bytes).value_or("");
    const auto has = [&](std::string_view name) { return maps.find(name) != std::string::npos; };
    if (has("/libcoreclr.so"))
        return "dotnet";
    if (count_threads_named(directory, "tokio-r") > 0)
        return "tokio";
    return has("/libgomp") || has("/libomp.so") || has("/libiomp5") ? "openmp" : "";
}

// A server with no master process is its own only worker.
void count_worker_processes(LanguageRuntime& runtime, const std::string& proc, std::uint32_t pid) {
    const auto children = read_file(format("{0}/{1}/task/{1}/children", proc, pid));
    if (!children) {
        runtime.reason = "its worker processes cannot be listed";
        return;
    }
    std::uint32_t workers = 0;
    for (const std::string_view child : split(*children, ' ')) {
        if (!to_integer<std::uint32_t>(child) || workers == max_counted)
            continue;
        const std::string directory = format("{}/{}", proc, child);
        const std::string title = read_file(directory + "/cmdline", 4096).value_or("");
        if (title.starts_with("nginx: cache") ||
            title.find("resource_tracker") != std::string::npos)
            continue;
        // The CPU time is found by this name, and Uvicorn's workers do not have their master's.
        if (workers++ == 0)
            runtime.comm = trim(read_file(directory + "/comm").value_or(""));
    }
    runtime.threads = std::max(workers, 1U);
    runtime.reason = "it has that many worker processes, whatever the limit is";
}

} // namespace

std::optional<std::vector<std::string>> read_nul_separated(const std::string& path) {
    const auto text = read_file(path, max_bytes);
    if (!text || text->size() >= max_bytes)
        return std::nullopt;
    const auto words = split(*text, '\0');
    return std::vector<std::string>(words.begin(), words.end());
}

std::string_view worker_pool_kind(const std::string& proc, std::uint32_t pid,
                                  std::string_view program) {
    const std::string directory = format("{}/{}", proc, pid);
    for (const std::string_view server : {"nginx", "envoy", "uwsgi"}) {
        if (program == server || program.starts_with(format("{}-", server)) ||
            program.ends_with(format("-{}", server)))
            return server;
    }
    if (const std::string_view server =
            program.starts_with("python") ? python_server(directory) : "";
        !server.empty())
        return server;
    return has_several_threads(directory) ? library_kind(directory) : "";
}

LanguageRuntime worker_pool(std::string_view kind, const std::string& proc, std::uint32_t pid,
                            const ProcessContext& process) {
    if (kind == "dotnet")
        return dotnet_runtime(process);
    if (kind == "openmp")
        return openmp_runtime(process);
    LanguageRuntime runtime;
    runtime.kind = kind;
    runtime.cpus = process.cpus;
    if (kind != "envoy" && kind != "tokio") {
        count_worker_processes(runtime, proc, pid);
        return runtime;
    }
    const std::uint32_t count =
        count_threads_named(format("{}/{}", proc, pid), kind == "envoy" ? "wrk:worker" : "tokio-r");
    runtime.threads = count > 0 ? std::optional(count) : std::nullopt;
    runtime.reason = count > 0 ? "it has that many worker threads" : "it has no worker threads yet";
    return runtime;
}

} // namespace ts
