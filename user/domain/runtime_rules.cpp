#include "domain/runtime_rules.hpp"

#include "base/format.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <array>

namespace ts {
namespace {

using Version = std::array<int, 3>;

// Parses a version such as 1.25.3 or 17.0.9. Java's old form 1.8.0_392 is read as 8.0.392.
Version version_in(std::string_view text, bool is_java) {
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

std::optional<std::string_view> variable(const Surroundings& around, std::string_view name) {
    for (const std::string_view entry : *around.environment) {
        if (entry.starts_with(name) && entry.substr(name.size()).starts_with('='))
            return entry.substr(name.size() + 1);
    }
    return std::nullopt;
}

std::uint32_t cpus_rounded(const Limit& limit, bool up) {
    const Duration quota = *limit.quota + (up ? limit.period - Duration(1) : Duration());
    return static_cast<std::uint32_t>(std::min<std::int64_t>(quota / limit.period, INT32_MAX));
}

LanguageRuntime started(const char* kind, const std::string& version, const Surroundings& around) {
    LanguageRuntime runtime;
    runtime.kind = kind;
    runtime.version = version;
    runtime.cpus = around.cpus;
    return runtime;
}

LanguageRuntime decided(LanguageRuntime& runtime, std::optional<std::uint32_t> threads,
                        std::string reason, bool follows_limit = false) {
    // A count of 0 means that the affinity mask could not be read.
    runtime.threads = threads == 0U ? std::nullopt : threads;
    runtime.reason = std::move(reason);
    runtime.follows_limit = follows_limit;
    return std::move(runtime);
}

constexpr const char* unreadable = "the environment of the process cannot be read";

// Returns the last value of one setting in a GODEBUG list.
std::optional<int> godebug(std::string_view list, std::string_view key) {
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
    bool some_in_a_file = false; // Flags in a file could override the flags before them.

    void take(std::string_view word) {
        constexpr std::string_view count = "-XX:ActiveProcessorCount=";
        if (word.size() > 2 && (word.front() == '"' || word.front() == '\'') &&
            word.back() == word.front())
            word = word.substr(1, word.size() - 2);
        if (word.starts_with(count)) {
            processors = to_integer<int>(word.substr(count.size()));
            some_in_a_file = false;
        } else if (word == "-XX:+UseContainerSupport" || word == "-XX:-UseContainerSupport") {
            container_support = word[4] == '+';
        } else if (word.starts_with('@') || word.starts_with("-XX:VMOptionsFile=") ||
                   word.starts_with("-XX:Flags=")) {
            some_in_a_file = true;
        }
    }

    void take_list(std::optional<std::string_view> list) {
        std::string text(list.value_or(""));
        std::ranges::replace_if(
            text, [](char one) { return one == '\t' || one == '\n'; }, ' ');
        for (const std::string_view word : split(text, ' '))
            take(word);
    }

    // The arguments after the main class, the jar or the module belong to the application.
    void take_arguments(const std::vector<std::string>& words) {
        const auto with_value =
            split("-cp -classpath --class-path -p --module-path --add-modules --add-opens "
                  "--add-exports --add-reads --patch-module --upgrade-module-path --source",
                  ' ');
        for (std::size_t i = 1; i < words.size(); ++i) {
            const std::string& word = words[i];
            if (word.starts_with("--module=") || !(word.starts_with('-') || word.starts_with('@')))
                return;
            take(word);
            i += std::ranges::count(with_value, word) > 0 ? 1 : 0;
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

bool has_working_library(const LanguageRuntime& go, int cgroup_version) {
    return std::ranges::any_of(go.settings, [&](const Label& setting) {
        return setting.key == "automaxprocs" &&
               (cgroup_version == 1 || version_in(setting.value, false) >= Version{1, 5, 0});
    });
}

} // namespace

std::uint32_t threads_under(const LanguageRuntime& runtime, const Limit& limit,
                            int cgroup_version) {
    if (!limit.quota)
        return runtime.cpus;
    if (has_working_library(runtime, cgroup_version))
        return std::max(1U, cpus_rounded(limit, false));
    return std::min(runtime.cpus,
                    std::max(runtime.kind == "go" ? 2U : 1U, cpus_rounded(limit, true)));
}

LanguageRuntime go_runtime(const GoBuild& build, const Surroundings& around) {
    LanguageRuntime go = started("go", build.version, around);
    const bool has_library = !build.automaxprocs.empty();
    if (has_library)
        go.settings.push_back({"automaxprocs", build.automaxprocs});
    const bool library_works = has_working_library(go, around.cgroup_version);
    if (!around.environment)
        return decided(go, {}, unreadable);
    if (const auto set = to_integer<std::int32_t>(variable(around, "GOMAXPROCS").value_or(""));
        set > 0) {
        go.settings.push_back({"GOMAXPROCS", std::to_string(*set)});
        return decided(go, *set, "GOMAXPROCS is set");
    }
    const bool limited = around.limit.quota.has_value();
    if (library_works && limited)
        return decided(go, threads_under(go, around.limit, around.cgroup_version),
                       "automaxprocs follows the limit", true);
    if (build.version.empty())
        return decided(go, {}, "the Go version is unknown");
    if (version_in(build.version, false) < Version{1, 25, 0})
        return decided(go, around.cpus,
                       library_works ? "the process's own cgroup has no limit"
                       : has_library ? "automaxprocs before 1.5 does not read cgroup v2"
                                     : "Go before 1.25 ignores the limit",
                       library_works);

    const auto asked = godebug(variable(around, "GODEBUG").value_or(""), "containermaxprocs");
    const auto built = godebug(build.default_godebug, "containermaxprocs");
    if (asked || built)
        go.settings.push_back({asked ? "GODEBUG" : "DefaultGODEBUG",
                               format("containermaxprocs={}", asked ? *asked : *built)});
    if (asked.value_or(built.value_or(1)) <= 0)
        return decided(go, around.cpus,
                       asked ? "GODEBUG has containermaxprocs=0"
                             : "go.mod names a Go version before 1.25, so Go ignores the limit");
    if (!limited)
        return decided(go, around.cpus, "the process's own cgroup has no limit", true);
    return decided(go, threads_under(go, around.limit, around.cgroup_version),
                   "Go follows the limit", true);
}

LanguageRuntime jvm_runtime(const std::string& version, const Surroundings& around) {
    LanguageRuntime jvm = started("jvm", version, around);
    if (!around.environment || !around.arguments)
        return decided(jvm, {}, unreadable);
    const Version number = version_in(version, true);
    JvmFlags flags;
    flags.take_list(variable(around, "JAVA_TOOL_OPTIONS"));
    if (number[0] != 8)
        flags.take_list(variable(around, "JDK_JAVA_OPTIONS"));
    flags.take_arguments(*around.arguments);
    flags.take_list(variable(around, "_JAVA_OPTIONS"));

    if (!flags.container_support)
        jvm.settings.push_back({"UseContainerSupport", "false"});
    if (flags.processors > 0)
        jvm.settings.push_back({"ActiveProcessorCount", std::to_string(*flags.processors)});
    if (flags.some_in_a_file)
        return decided(jvm, {}, "some JVM flags are in a file");
    if (flags.processors > 0)
        return decided(jvm, *flags.processors, "-XX:ActiveProcessorCount is set");
    if (!flags.container_support)
        return decided(jvm, around.cpus, "-XX:-UseContainerSupport is set");
    if (number[0] == 0)
        return decided(jvm, {}, "the Java version is unknown");
    if (!jvm_reads_limit(number, around.cgroup_version))
        return decided(jvm, around.cpus,
                       format("this Java release does not read cgroup v{}", around.cgroup_version));
    if (!around.limit.quota)
        return decided(jvm, around.cpus, "the process's own cgroup has no limit", true);
    return decided(jvm, threads_under(jvm, around.limit, around.cgroup_version),
                   "the JVM follows the limit", true);
}

LanguageRuntime node_runtime(const std::string& version, const Surroundings& around) {
    LanguageRuntime node = started("node", version, around);
    if (!around.environment)
        return decided(node, {}, unreadable);
    const auto set = variable(around, "UV_THREADPOOL_SIZE");
    if (!set)
        return decided(
            node, 4,
            "libuv's thread pool ignores the limit, and the event loop is one more thread");
    // libuv parses the value with atoi() and stores it in an unsigned integer.
    const auto size = std::clamp(
        static_cast<std::uint32_t>(std::strtol(std::string(*set).c_str(), nullptr, 10)), 1U, 1024U);
    node.settings.push_back({"UV_THREADPOOL_SIZE", std::to_string(size)});
    return decided(node, size, "UV_THREADPOOL_SIZE is set, and the event loop is one more thread");
}

} // namespace ts
