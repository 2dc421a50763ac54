#include "domain/runtime_rules.hpp"

#include "base/format.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <array>

namespace ts {
namespace {

using Version = std::array<int, 3>;

// Parses a version such as 1.25.3 or 17.0.9. Java's old form 1.8.0_392 is read as 8.0.392.
Version parse_version(std::string_view text, bool is_java) {
    if (is_java && text.starts_with("1."))
        text.remove_prefix(2);
    Version version{};
    for (int& part : version) {
        const char* end = std::from_chars(text.data(), text.data() + text.size(), part).ptr;
        text.remove_prefix(static_cast<std::size_t>(end - text.data()));
        if (!text.starts_with('.') && !text.starts_with('_'))
            break;
        text.remove_prefix(1);
    }
    return version;
}

std::optional<std::string_view> environment_variable(const ProcessContext& process,
                                                     std::string_view name) {
    for (const std::string_view entry : *process.environment) {
        if (entry.starts_with(name) && entry.substr(name.size()).starts_with('='))
            return entry.substr(name.size() + 1);
    }
    return std::nullopt;
}

std::uint32_t limit_in_whole_cpus(const Limit& limit, bool round_up) {
    const Duration quota = *limit.quota + (round_up ? limit.period - Duration(1) : Duration());
    return static_cast<std::uint32_t>(std::min<std::int64_t>(quota / limit.period, INT32_MAX));
}

LanguageRuntime make_runtime(const char* kind, const std::string& version,
                             const ProcessContext& process) {
    LanguageRuntime runtime;
    runtime.kind = kind;
    runtime.version = version;
    runtime.cpus = process.cpus;
    return runtime;
}

LanguageRuntime with_threads(LanguageRuntime& runtime, std::optional<std::uint32_t> threads,
                             std::string reason, bool follows_limit = false) {
    // A count of 0 means that the affinity mask could not be read.
    runtime.threads = threads == 0U ? std::nullopt : threads;
    runtime.reason = std::move(reason);
    runtime.follows_limit = follows_limit;
    return std::move(runtime);
}

constexpr const char* unreadable_environment = "the environment of the process cannot be read";

// Returns the last value of one setting in a GODEBUG list.
std::optional<int> godebug_value(std::string_view list, std::string_view key) {
    std::optional<int> value;
    for (const std::string_view entry : split(list, ',')) {
        if (entry.starts_with(key) && entry.substr(key.size()).starts_with('='))
            value = to_integer<int>(entry.substr(key.size() + 1));
    }
    return value;
}

struct JvmFlags {
    std::optional<int> processors;
    bool container_support = true;
    bool has_flags_file = false; // Flags in a file could override the flags before them.

    void parse_flag(std::string_view word) {
        constexpr std::string_view count = "-XX:ActiveProcessorCount=";
        if (word.size() > 2 && (word.front() == '"' || word.front() == '\'') &&
            word.back() == word.front())
            word = word.substr(1, word.size() - 2);
        if (word.starts_with(count)) {
            processors = to_integer<int>(word.substr(count.size()));
            has_flags_file = false;
        } else if (word == "-XX:+UseContainerSupport" || word == "-XX:-UseContainerSupport") {
            container_support = word[4] == '+';
        } else if (word.starts_with('@') || word.starts_with("-XX:VMOptionsFile=") ||
                   word.starts_with("-XX:Flags=")) {
            has_flags_file = true;
        }
    }

    void parse_flag_list(std::optional<std::string_view> list) {
        std::string text(list.value_or(""));
        std::ranges::replace_if(
            text, [](char character) { return character == '\t' || character == '\n'; }, ' ');
        for (const std::string_view word : split(text, ' '))
            parse_flag(word);
    }

    // The arguments after the main class, the jar or the module belong to the application.
    void parse_arguments(const std::vector<std::string>& words) {
        const auto flags_with_value =
            split("-cp -classpath --class-path -p --module-path --add-modules --add-opens "
                  "--add-exports --add-reads --patch-module --upgrade-module-path --source",
                  ' ');
        for (std::size_t i = 1; i < words.size(); ++i) {
            const std::string& word = words[i];
            if (word.starts_with("--module=") || !(word.starts_with('-') || word.starts_with('@')))
                return;
            parse_flag(word);
            i += std::ranges::count(flags_with_value, word) > 0 ? 1 : 0;
        }
    }
};

bool jvm_reads_limit(Version version, int cgroup_version) {
    const auto since = [&](int major, int update) {
        return version[0] == major && version[2] >= update;
    };
    if (cgroup_version == 1)
        return version[0] >= 10 || since(8, 191);
    return version[0] >= 15 || since(11, 16) || since(8, 372);
}

bool has_working_automaxprocs(const LanguageRuntime& go, int cgroup_version) {
    return std::ranges::any_of(go.settings, [&](const Label& setting) {
        return setting.key == "automaxprocs" &&
               (cgroup_version == 1 || parse_version(setting.value, false) >= Version{1, 5, 0});
    });
}

} // namespace

std::uint32_t threads_under(const LanguageRuntime& runtime, const Limit& limit,
                            int cgroup_version) {
    if (!limit.quota)
        return runtime.cpus;
    if (has_working_automaxprocs(runtime, cgroup_version))
        return std::max(1U, limit_in_whole_cpus(limit, false));
    return std::min(runtime.cpus,
                    std::max(runtime.kind == "go" ? 2U : 1U, limit_in_whole_cpus(limit, true)));
}

LanguageRuntime go_runtime(const GoBuild& build, const ProcessContext& process) {
    LanguageRuntime go = make_runtime("go", build.version, process);
    const bool has_automaxprocs = !build.automaxprocs.empty();
    if (has_automaxprocs)
        go.settings.push_back({"automaxprocs", build.automaxprocs});
    const bool automaxprocs_works = has_working_automaxprocs(go, process.cgroup_version);
    if (!process.environment)
        return with_threads(go, {}, unreadable_environment);
    if (const auto configured =
            to_integer<std::int32_t>(environment_variable(process, "GOMAXPROCS").value_or(""));
        configured > 0) {
        go.settings.push_back({"GOMAXPROCS", std::to_string(*configured)});
        return with_threads(go, *configured, "GOMAXPROCS is set");
    }
    const bool limited = process.limit.quota.has_value();
    if (automaxprocs_works && limited)
        return with_threads(go, threads_under(go, process.limit, process.cgroup_version),
                            "automaxprocs follows the limit", true);
    if (build.version.empty())
        return with_threads(go, {}, "the Go version is unknown");
    if (parse_version(build.version, false) < Version{1, 25, 0})
        return with_threads(go, process.cpus,
                            automaxprocs_works ? "the process's own cgroup has no limit"
                            : has_automaxprocs ? "automaxprocs before 1.5 does not read cgroup v2"
                                               : "Go before 1.25 ignores the limit",
                            automaxprocs_works);

    const auto from_environment =
        godebug_value(environment_variable(process, "GODEBUG").value_or(""), "containermaxprocs");
    const auto from_build = godebug_value(build.default_godebug, "containermaxprocs");
    if (from_environment || from_build)
        go.settings.push_back(
            {from_environment ? "GODEBUG" : "DefaultGODEBUG",
             format("containermaxprocs={}", from_environment ? *from_environment : *from_build)});
    if (from_environment.value_or(from_build.value_or(1)) <= 0)
        return with_threads(go, process.cpus,
                            from_environment
                                ? "GODEBUG has containermaxprocs=0"
                                : "go.mod names a Go version before 1.25, so Go ignores the limit");
    if (!limited)
        return with_threads(go, process.cpus, "the process's own cgroup has no limit", true);
    return with_threads(go, threads_under(go, process.limit, process.cgroup_version),
                        "Go follows the limit", true);
}

LanguageRuntime jvm_runtime(const std::string& version, const ProcessContext& process) {
    LanguageRuntime jvm = make_runtime("jvm", version, process);
    if (!process.environment || !process.arguments)
        return with_threads(jvm, {}, unreadable_environment);
    const Version number = parse_version(version, true);
    JvmFlags flags;
    flags.parse_flag_list(environment_variable(process, "JAVA_TOOL_OPTIONS"));
    if (number[0] != 8)
        flags.parse_flag_list(environment_variable(process, "JDK_JAVA_OPTIONS"));
    flags.parse_arguments(*process.arguments);
    flags.parse_flag_list(environment_variable(process, "_JAVA_OPTIONS"));

    if (!flags.container_support)
        jvm.settings.push_back({"UseContainerSupport", "false"});
    if (flags.processors > 0)
        jvm.settings.push_back({"ActiveProcessorCount", std::to_string(*flags.processors)});
    if (flags.has_flags_file)
        return with_threads(jvm, {}, "some JVM flags are in a file");
    if (flags.processors > 0)
        return with_threads(jvm, *flags.processors, "-XX:ActiveProcessorCount is set");
    if (!flags.container_support)
        return with_threads(jvm, process.cpus, "-XX:-UseContainerSupport is set");
    if (number[0] == 0)
        return with_threads(jvm, {}, "the Java version is unknown");
    if (!jvm_reads_limit(number, process.cgroup_version))
        return with_threads(
            jvm, process.cpus,
            format("this Java release does not read cgroup v{}", process.cgroup_version));
    if (!process.limit.quota)
        return with_threads(jvm, process.cpus, "the process's own cgroup has no limit", true);
    return with_threads(jvm, threads_under(jvm, process.limit, process.cgroup_version),
                        "the JVM follows the limit", true);
}

LanguageRuntime node_runtime(const std::string& version, const ProcessContext& process) {
    LanguageRuntime node = make_runtime("node", version, process);
    if (!process.environment)
        return with_threads(node, {}, unreadable_environment);
    const auto configured = environment_variable(process, "UV_THREADPOOL_SIZE");
    if (!configured)
        return with_threads(
            node, 4,
            "libuv's thread pool ignores the limit, and the event loop is one more thread");
    // libuv parses the value with atoi() and stores it in an unsigned integer.
    const auto size = std::clamp(
        static_cast<std::uint32_t>(std::strtol(std::string(*configured).c_str(), nullptr, 10)), 1U,
        1024U);
    node.settings.push_back({"UV_THREADPOOL_SIZE", std::to_string(size)});
    return with_threads(node, size,
                        "UV_THREADPOOL_SIZE is set, and the event loop is one more thread");
}

LanguageRuntime dotnet_runtime(const ProcessContext& process) {
    LanguageRuntime dotnet = make_runtime("dotnet", "", process);
    if (!process.environment)
        return with_threads(dotnet, {}, unreadable_environment);
    if (const auto configured = to_integer<std::uint16_t>(
            environment_variable(process, "DOTNET_PROCESSOR_COUNT").value_or(""));
        configured > 0) {
        dotnet.settings.push_back({"DOTNET_PROCESSOR_COUNT", std::to_string(*configured)});
        return with_threads(dotnet, *configured, "DOTNET_PROCESSOR_COUNT is set");
    }
    return with_threads(dotnet, threads_under(dotnet, process.limit, process.cgroup_version),
                        process.limit.quota ? ".NET follows the limit"
                                            : "the process's own cgroup has no limit",
                        true);
}

LanguageRuntime openmp_runtime(const ProcessContext& process) {
    LanguageRuntime openmp = make_runtime("openmp", "", process);
    if (!process.environment)
        return with_threads(openmp, {}, unreadable_environment);
    // Further numbers in the list are for nested parallel regions.
    const std::string_view list = environment_variable(process, "OMP_NUM_THREADS").value_or("");
    const auto configured = to_integer<std::uint32_t>(trim(list.substr(0, list.find(','))));
    if (!(configured > 0U))
        return with_threads(openmp, process.cpus, "OpenMP ignores the limit");
    openmp.settings.push_back({"OMP_NUM_THREADS", std::to_string(configured.value_or(0))});
    return with_threads(openmp, configured, "OMP_NUM_THREADS is set");
}

} // namespace ts
