#include "output/common/labels.hpp"

#include "analysis/summary/verdict.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/slice_expiry.hpp"
#include "domain/thread_settings.hpp"

namespace ts {

std::string format_field_value(const FieldValue& value, Unit unit) {
    if (const auto* text = std::get_if<std::string_view>(&value))
        return printable(*text);
    if (const auto* flag = std::get_if<bool>(&value))
        return *flag ? "true" : "false";
    const std::optional<double> number = number_in(value);
    if (!number)
        return "unknown";
    switch (unit) {
    case Unit::nanoseconds:
        return format_duration(scaled(Duration(1), *number));
    case Unit::microseconds:
        return format_duration(scaled(std::chrono::microseconds(1), *number));
    case Unit::share:
        return format_percent(*number);
    case Unit::millicores:
        return format("{:.0f}m", *number);
    case Unit::text:
    case Unit::flag:
    case Unit::count:
        break;
    }
    return *number == std::floor(*number) || *number >= 100 ? format("{:.0f}", *number)
                                                            : format("{:.3g}", *number);
}

std::string format_cpus(double cpus) {
    const std::string number = format("{:.3g}", cpus);
    return number + (number == "1" ? " CPU" : " CPUs");
}

std::string format_usage(const GroupSummary& group) {
    return format_millicores(group.stats.usage, group.observed) +
           (group.info.limit.quota
                ? format(" ({:.0f}%)", 100 * ratio(group.stats.usage, group.stats.allowance))
                : "");
}

std::string format_verdict(const GroupSummary& group, bool complete) {
    return std::string(verdict_info(verdict_of(group, complete)).label);
}

void add_request_cells(Row& row, const RequestStats& requests) {
    if (!requests.has_latency()) {
        row.insert(row.end(), 2, requests.is_empty() ? "-" : "unknown");
        return;
    }
    row.push_back(format_duration(requests.latency.time_at(99)));
    row.push_back(format_percent(static_cast<double>(requests.affected.count()) /
                                 static_cast<double>(requests.latency.count())));
}

std::string format_losses(const Losses& lost) {
    std::vector<std::string> parts;
    if (lost.events + lost.unstored > 0)
        parts.push_back(format_count(lost.events + lost.unstored, "event"));
    if (lost.groups > 0)
        parts.push_back(format_count(lost.groups, "group"));
    if (lost.probe_misses > 0)
        parts.push_back(format_count(lost.probe_misses, "probe run"));
    if (lost.requests > 0)
        parts.push_back(format_count(lost.requests, "request"));
    return join(parts, " and ");
}

std::string lost_samples_sentence(std::uint64_t samples) {
    return format(
        "the profiles lack {} that got lost; if that is many, lower --stack-rate or raise "
        "--ring-size",
        format_count(samples, "sample"));
}

std::string format_missing_data(const Summary& summary) {
    std::vector<std::string> parts;
    if (summary.lost != Losses{})
        parts.push_back("lost " + format_losses(summary.lost));
    if (summary.truncated)
        parts.emplace_back("the trace is truncated");
    for (const std::string& caveat : summary.host.caveats) {
        if (hides_stalls(caveat))
            parts.push_back(printable(caveat.substr(0, caveat.find(':'))));
    }
    return join(parts, ", and ");
}

std::string sandbox_note(Sandbox sandbox) {
    return sandbox == Sandbox::kata
               ? "the containers' own limits are enforced inside a virtual machine, and those "
                 "stalls cannot be seen"
               : "the threads are the sandbox's own, and a pod's containers cannot be told apart";
}

std::vector<std::string> caveats_of(const Summary& summary) {
    std::vector<std::string> caveats;
    for (const std::string& caveat : summary.host.caveats)
        caveats.push_back("Caveat: " + printable(caveat));
    if (summary.lost_samples > 0)
        caveats.push_back("Caveat: " + lost_samples_sentence(summary.lost_samples));
    for (const Sandbox sandbox : {Sandbox::gvisor, Sandbox::kata}) {
        const auto is_in_it = [&](const GroupSummary& one) { return one.info.sandbox == sandbox; };
        const auto first = std::ranges::find_if(summary.groups, is_in_it);
        if (first == summary.groups.end())
            continue;
        const auto others =
            static_cast<std::uint64_t>(std::count_if(first + 1, summary.groups.end(), is_in_it));
        caveats.push_back(format(
            "Caveat: {}{} under {}, so {}", printable(first->info.identity.name),
            others > 0 ? format(" and {} run", format_count(others, "other group")) : " runs",
            label_of(sandbox), sandbox_note(sandbox)));
    }
    return caveats;
}

std::string format_more_rows(std::size_t shown, std::size_t total) {
    return total > shown ? format("and {} more; --top {} shows them\n", total - shown, total) : "";
}

std::string format_runtime(const LanguageRuntime& runtime, const Limit& limit) {
    const ThreadSetting* known = thread_setting_of(runtime.kind);
    const std::string_view kind = known != nullptr ? known->label : runtime.kind;
    return printable(format(
        "{} ({}{}{}) runs {} at once{}: {}", runtime.comm, kind, runtime.version.empty() ? "" : " ",
        runtime.version,
        runtime.threads ? format_count(*runtime.threads, "thread") : "an unknown number of threads",
        limit.quota ? ", and the limit allows " + format_cpus(ratio(*limit.quota, limit.period))
                    : "",
        runtime.reason));
}

std::string_view merged_limit_owner(const Identity& merged_limit) {
    return merged_limit.label("container_id").empty() ? "its pod" : "its scope";
}

std::optional<std::string> slice_expiry_warning(std::string_view kernel) {
    const SliceExpiry expiry = slice_expiry_of(kernel);
    if (expiry == SliceExpiry::no)
        return std::nullopt;
    return format(
        "Linux {} {}, and can then throttle a group that is below its quota. The fix is in "
        "4.14.154, 4.19.84, 5.3.9 and 5.4, and {}.",
        printable(kernel),
        expiry == SliceExpiry::likely ? "discards unused slices" : "may discard unused slices",
        expiry == SliceExpiry::likely ? "your vendor may have added it earlier"
                                      : "only your vendor can say whether this build has it");
}

std::string format_command(const CommandResult& command) {
    const std::string name = printable(command.arguments.front());
    if (command.ended_by_tracer)
        return name + " was stopped when the trace ended";
    return command.signal ? format("{} was killed by signal {}", name, *command.signal)
                          : format("{} exited with status {}", name, *command.exit_status);
}

} // namespace ts
