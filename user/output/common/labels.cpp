#include "output/common/labels.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace ts {

std::string_view name_of(KernelModel model) {
    constexpr std::string_view names[] = {"classic", "task-based", "unified", "unknown"};
    return names[static_cast<std::size_t>(model)];
}

std::string_view name_of(GrantKind kind) {
    constexpr std::string_view names[] = {"slice", "refill", "return"};
    return names[static_cast<std::size_t>(kind)];
}

std::string_view name_of(PeriodKind kind) {
    constexpr std::string_view names[] = {"ok", "exhausted", "starved"};
    return names[static_cast<std::size_t>(kind)];
}

std::string_view name_of(SwitchKind kind) {
    constexpr std::string_view names[] = {"woke", "ran", "preempted", "slept", "exited"};
    return names[static_cast<std::size_t>(kind)];
}

std::string format_losses(const Losses& lost) {
    std::vector<std::string> parts;
    if (lost.events + lost.unstored > 0)
        parts.push_back(format_count(lost.events + lost.unstored, "event"));
    if (lost.groups > 0)
        parts.push_back(format_count(lost.groups, "group"));
    if (lost.probe_misses > 0)
        parts.push_back(format_count(lost.probe_misses, "probe run"));
    return join(parts, " and ");
}

std::string format_missing_data(const Summary& summary) {
    std::vector<std::string> parts;
    if (summary.lost != Losses{})
        parts.push_back("lost " + format_losses(summary.lost));
    if (summary.truncated)
        parts.emplace_back("the trace is cut short");
    return join(parts, ", and ");
}

std::string format_runtime(const LanguageRuntime& runtime, const Limit& limit) {
    const std::string kind = runtime.kind == "go"     ? "Go"
                             : runtime.kind == "jvm"  ? "Java"
                             : runtime.kind == "node" ? "Node.js"
                                                      : runtime.kind;
    return printable(format(
        "{} ({}{}{}) runs {} at once{}: {}", runtime.comm, kind, runtime.version.empty() ? "" : " ",
        runtime.version,
        runtime.threads ? format_count(*runtime.threads, "thread") : "an unknown number of threads",
        limit.quota ? format(", and the quota feeds {:.3g}", ratio(*limit.quota, limit.period))
                    : "",
        runtime.reason));
}

std::string_view pool_setting(const LanguageRuntime& runtime) {
    return runtime.kind == "go"    ? "GOMAXPROCS"
           : runtime.kind == "jvm" ? "-XX:ActiveProcessorCount"
                                   : "UV_THREADPOOL_SIZE";
}

std::string_view merged_limit_owner(const Identity& merged_limit) {
    return merged_limit.label("container_id").empty() ? "its pod" : "its scope";
}

std::string slice_expiry_warning(std::string_view kernel) {
    return format(
        "Linux {} throttles below the quota by expiring unused slices, as 4.18 to 5.3 do, "
        "unless its vendor has the fix from 5.4.",
        printable(kernel));
}

std::string format_command(const CommandResult& command) {
    const std::string name = printable(command.arguments.front());
    if (command.ended_by_tracer)
        return name + " was ended with the trace";
    return command.signal ? format("{} was killed by signal {}", name, *command.signal)
                          : format("{} exited with status {}", name, *command.exit_status);
}

} // namespace ts
