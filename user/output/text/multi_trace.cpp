#include "output/text/multi_trace.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "output/common/labels.hpp"
#include "output/text/table.hpp"

#include <set>

namespace ts {
namespace {

Row cells_of(const WorkloadRow& row, const MultiTrace& traces) {
    const GroupSummary& group = row.combined.merged;
    const GroupStats& stats = group.stats;
    return {printable(row.workload),
            printable(traces.traces()[row.worst_trace].summary.host.name),
            format_verdict(group, row.complete),
            std::to_string(row.combined.groups),
            format_duration(group.observed),
            format_limit_size(group.info.limit) + (group.had_other_limits() ? "*" : ""),
            format_usage(group),
            format_percent(ratio(stats.stalls.total, group.observed)),
            format_percent(ratio(stats.freezes.total, group.observed)),
            format_duration(stats.stalls.at(99)),
            format_duration(stats.freezes.at(100))};
}

std::string sources_text(const MultiTrace& traces) {
    std::set<std::string> nodes;
    std::set<std::string> remarks;
    for (const auto& [file, summary] : traces.traces()) {
        nodes.insert(summary.host.name);
        for (const std::string& caveat : summary.host.caveats)
            remarks.insert(
                format("Caveat on {}: {}\n", printable(summary.host.name), printable(caveat)));
        if (!summary.complete())
            remarks.insert(
                format("INCOMPLETE: {}: {}\n", quote(file), format_missing_data(summary)));
    }
    const Summary all = traces.overall();
    return format("{} from {}, over {} from {}.\n", format_count(traces.traces().size(), "trace"),
                  format_count(nodes.size(), "node"), format_duration(all.duration),
                  format_date_and_time(all.wall_start)) +
           join({remarks.begin(), remarks.end()}, "");
}

std::string rows_text(const MultiTraceTable& table) {
    return table_text(table.rows, "lllrrrrrrrrrr") + table.footnotes;
}

} // namespace

MultiTraceTable multi_trace_table(const MultiTrace& traces, std::optional<std::size_t> top) {
    const std::size_t max_rows = top.value_or(40);
    const std::vector<const WorkloadRow*> rows = traces.rows();
    std::vector<Row> table{{"workload", "node", "verdict", "groups", "traced", "limit", "usage",
                            "stalled", "frozen", "stall p99", "longest freeze"}};
    const bool has_requests = std::ranges::any_of(rows, [](const WorkloadRow* row) {
        return !row->combined.merged.stats.requests.is_empty();
    });
    if (has_requests)
        table.front().insert(table.front().end(), {"latency p99", "met a stall"});
    bool limits_differ = false;
    for (std::size_t i = 0; i < std::min(max_rows, rows.size()); ++i) {
        table.push_back(cells_of(*rows[i], traces));
        if (has_requests)
            add_request_cells(table.back(), rows[i]->combined.merged.stats.requests);
        limits_differ = limits_differ || rows[i]->combined.merged.had_other_limits();
    }
    std::string footnotes = format_more_rows(max_rows, rows.size());
    if (limits_differ)
        footnotes += "* The limit was not the same in every group, or it changed.\n";
    return {std::move(table), std::move(footnotes), sources_text(traces)};
}

std::string multi_trace_text(const MultiTrace& traces, const ViewOptions& view) {
    const std::vector<const WorkloadRow*> rows = traces.rows();
    const MultiTraceTable table = multi_trace_table(traces, view.top);
    if (rows.empty())
        return "No selected cgroup had a CPU limit.\n" + table.sources;
    std::string text = rows_text(table) + "\n";
    if (const WorkloadRow& worst = *rows.front();
        worst.combined.merged.stats.stalls.total > Duration())
        text += format("To see why {} stalls and what to change, run report on {} alone.\n",
                       printable(worst.workload), quote(traces.traces()[worst.worst_trace].file));
    return text + table.sources;
}

std::string worst_trace_sentence(const MultiTrace& traces) {
    const TraceSummary& worst = traces.worst_trace();
    return format("The rest of this report is about the first row's node, {}, and its trace {}.",
                  printable(worst.summary.host.name), quote(worst.file));
}

std::string text_before_worst_trace(const MultiTrace& traces) {
    const MultiTraceTable table = multi_trace_table(traces);
    if (table.rows.size() == 1)
        return table.sources;
    return format("{}\n{}{}\n\n", rows_text(table), table.sources, worst_trace_sentence(traces));
}

} // namespace ts
