#include "output/text/limits.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/common/labels.hpp"
#include "output/text/table.hpp"

#include <algorithm>
#include <cmath>

namespace ts {
namespace {

using std::chrono::microseconds;

std::string format_range(std::int64_t min, std::int64_t max, const char* unit) {
    return min == max ? format("{}{}", min, unit) : format("{}–{}{}", min, max, unit);
}

std::string request_text(const std::vector<Range>& ranges) {
    std::vector<std::string> texts;
    texts.reserve(ranges.size());
    for (const Range& range : ranges)
        texts.push_back(format_range(range.min, range.max, "m"));
    return texts.empty() ? "-" : join(texts, " or ");
}

std::string throttled_text(const CpuStat& change) {
    return change.periods == 0 ? "-"
                               : format_percent(static_cast<double>(change.throttled_periods) /
                                                static_cast<double>(change.periods));
}

Row counter_cells(const LimitRow& row) {
    if (!row.counters)
        return {"?", "?", "?", "?", "?"};
    const CpuStat& change = *row.counters;
    Row cells{"?", "?", "?", throttled_text(change),
              row.cgroup.limit.quota ? format_duration(change.throttled) : "-"};
    if (change.usage) {
        const double millicores = 1000 * ratio(*change.usage, change.span);
        const auto percent = [&](std::int64_t request) {
            return std::llround(100 * millicores / static_cast<double>(request));
        };
        cells[0] = format_millicores(*change.usage, change.span);
        cells[1] = row.cgroup.limit.quota
                       ? format("{:.0f}%", 100 * share_of_limit(row.cgroup.limit, change))
                       : "-";
        if (row.request.empty())
            cells[2] = "-";
        else if (row.request.size() == 1 && row.request[0].min > 0)
            cells[2] = format_range(percent(row.request[0].max), percent(row.request[0].min), "%");
    }
    return cells;
}

Row cells_of(const LimitRow& row, const LimitTree& tree) {
    const CgroupReading& cgroup = row.cgroup;
    const Limit& limit = cgroup.limit;
    const bool is_own = cgroup.identity.path == "/" && !tree.sees_whole_node;
    const auto or_dash = [](std::string_view text) { return text.empty() ? "-" : printable(text); };
    Row cells{std::string(2 * row.depth, ' ') +
                  (is_own ? "/ (this container)" : printable(cgroup.identity.name)),
              limit.quota ? format_millicores(*limit.quota, limit.period) : "none",
              limit.quota
                  ? format("{}/{}", format_duration(*limit.quota), format_duration(limit.period))
                  : "-",
              limit.burst.count() > 0 ? format_duration(limit.burst) : "-",
              cgroup.weight ? std::to_string(*cgroup.weight) : "?",
              request_text(row.request),
              or_dash(cgroup.identity.label("qos"))};
    if (tree.interval.count() > 0)
        std::ranges::move(counter_cells(row), std::back_inserter(cells));
    return cells;
}

std::vector<std::string> notes_on(const LimitRow& row) {
    std::vector<std::string> notes;
    if (row.tighter_ancestor)
        notes.push_back(format("limited to {} by {}",
                               format_millicores(*row.tighter_ancestor->limit.quota,
                                                 row.tighter_ancestor->limit.period),
                               printable(row.tighter_ancestor->identity.name)));
    for (const LimitRow& merged_limit : row.merged_limits) {
        if (merged_limit.counters && merged_limit.counters->throttled_periods > 0)
            notes.push_back(format("the same limit on {} throttled {} of its periods, for {}*",
                                   merged_limit_owner(merged_limit.cgroup.identity),
                                   throttled_text(*merged_limit.counters),
                                   format_duration(merged_limit.counters->throttled)));
    }
    if (row.sandbox != Sandbox::none)
        notes.push_back(
            format("in a {} sandbox: {}", label_of(row.sandbox), sandbox_note(row.sandbox)));
    for (const LanguageRuntime& runtime : row.cgroup.identity.runtimes) {
        if (runtime.kind != "unknown" && runtime.kind != name_of(row.sandbox))
            notes.push_back(format_runtime(
                runtime, row.tighter_ancestor ? row.tighter_ancestor->limit : row.cgroup.limit));
    }
    return notes;
}

std::string footer_text(const LimitTree& tree) {
    const auto of_node = [&](std::int64_t millicores) {
        return std::llround(static_cast<double>(millicores) / 10 /
                            std::max<Cpu>(tree.host.cpus, 1));
    };
    std::string text =
        format("{} has {}.", printable(tree.host.name), format_count(tree.host.cpus, "CPU"));
    if (tree.sees_whole_node)
        text += format(" Limits add up to {}m ({}%).", tree.limit_millicores,
                       of_node(tree.limit_millicores));
    else
        text += " This is inside a container, so the limits of other cgroups cannot be seen.";
    const Range& requests = tree.request_millicores;
    if (tree.pods > 0)
        text +=
            format("\nThe CPU requests of {} add up to {} ({}), and {} of them {} no limit.",
                   format_count(tree.pods, "pod"), format_range(requests.min, requests.max, "m"),
                   format_range(of_node(requests.min), of_node(requests.max), "%"),
                   tree.pods_without_limit, tree.pods_without_limit == 1 ? "has" : "have");
    const auto unknown = std::ranges::count_if(tree.rows, [](const LimitRow& row) {
        return std::ranges::count(row.cgroup.identity.runtimes, "unknown", &LanguageRuntime::kind) >
               0;
    });
    if (unknown > 0)
        text += format("\nThe language runtimes in {} are unknown. To detect them, run as root in "
                       "the node's PID namespace.",
                       format_count(static_cast<std::uint64_t>(unknown), "group"));
    if (const auto warning = slice_expiry_warning(tree.host.kernel))
        text += "\nWARNING: " + *warning;
    for (const std::string& caveat : tree.host.caveats)
        text += "\nCaveat: " + caveat;
    return text + "\n";
}

} // namespace

std::string limits_text(const LimitTree& tree) {
    if (tree.rows.empty())
        return "No selected cgroup has a CPU limit.\n" + footer_text(tree);
    std::vector<Row> rows{
        {"name", "limit", "quota/period", "burst", "weight", "CPU request", "QoS"}};
    if (tree.interval.count() > 0)
        rows[0].insert(rows[0].end(), {"usage", "of limit", "of request", "throttled", "time*"});
    for (const LimitRow& row : tree.rows)
        rows.push_back(cells_of(row, tree));
    std::string alignment = "lrrrrrlrrrrr";
    drop_empty_columns(rows, alignment);

    const std::string table = table_text(rows, alignment);
    std::string text;
    std::size_t number = 0;
    for (const std::string_view line : split(table, '\n')) {
        text += format("{}\n", line);
        if (number++ == 0)
            continue;
        const LimitRow& row = tree.rows[number - 2];
        for (const std::string& note : notes_on(row))
            text += format("{}  └ {}\n", std::string(2 * row.depth, ' '), note);
    }
    text += "\n";
    if (tree.interval.count() > 0)
        text += format("Usage and the share of periods throttled were measured over {}.\n"
                       "* The kernel's throttled time is a sum over CPUs. It is not how long the "
                       "group stalled.\n",
                       format_duration(tree.interval));
    return text + footer_text(tree);
}

std::string conversion_text(const ContainerResources& resources) {
    const std::int64_t request = resources.effective_request();
    const std::int64_t period = resources.period / microseconds(1);
    const std::int64_t quota =
        resources.limit ? quota_for(*resources.limit, resources.period) / microseconds(1) : -1;
    std::string text =
        format("A CPU request of {}m{} and {}:\n\n", request,
               resources.request ? "" : " (by default, the same as the limit)",
               resources.limit ? format("a limit of {}m", *resources.limit) : "no limit");
    text += table_text(
        {{"cgroup v2", "cpu.max",
          format("{} {}", quota < 0 ? "max" : std::to_string(quota), period)},
         {"", "cpu.weight", std::to_string(weight_for(request, WeightFormula::linear)),
          "for the pod, and for a container under runc before 1.3.2 or crun before 1.23"},
         {"", "cpu.weight", std::to_string(weight_for(request, WeightFormula::quadratic)),
          "for a container under a later runc or crun"},
         {"cgroup v1", "cpu.cfs_quota_us", std::to_string(quota)},
         {"", "cpu.cfs_period_us", std::to_string(period)},
         {"", "cpu.shares", std::to_string(shares_for(request))}},
        "llll");
    if (resources.limit) {
        const std::int64_t rounded =
            systemd_quota_for(*resources.limit, resources.period) / microseconds(1);
        if (rounded != quota)
            text += format("\nThe systemd driver rounds the quota up to {}.", rounded);
    }
    return text + "\nThe weight matters only when the CPUs are busy. Only the quota throttles.\n";
}

} // namespace ts
