#include "output/text/multi_trace.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "output/common/advice_wording.hpp"
#include "output/common/labels.hpp"
#include "output/common/report_rows.hpp"
#include "output/text/table.hpp"

#include <set>

namespace ts {
namespace {

Row cells_of(const FleetRow& row, const Fleet& fleet) {
    const GroupSummary& group = row.side.merged;
    const Figures& figures = group.figures;
    return {printable(row.workload),
            printable(fleet.traces()[row.worst_trace].summary.host.name),
            std::string(name_of(verdict_of(group, row.complete))),
            std::to_string(row.side.groups),
            show_duration(group.present),
            show_size(group.info.limit) + (figures.limit_changed ? "*" : ""),
            usage_text(group),
            show_share(ratio(figures.stalls.total, group.present)),
            show_share(ratio(figures.stops.total, group.present)),
            show_duration(figures.stalls.at(99)),
            show_duration(figures.stops.at(100))};
}

std::string sources_text(const Fleet& fleet) {
    std::set<std::string> nodes;
    std::set<std::string> remarks;
    for (const auto& [file, summary] : fleet.traces()) {
        nodes.insert(summary.host.name);
        for (const std::string& caveat : summary.host.caveats)
            remarks.insert(
                format("Less exact on {}: {}\n", printable(summary.host.name), printable(caveat)));
        if (!summary.complete())
            remarks.insert(format("INCOMPLETE: {}: {}\n", quote(file), show_gaps(summary)));
    }
    const Summary all = fleet.overall();
    return format("{} from {}, over {} from {}.\n", show_count(fleet.traces().size(), "trace"),
                  show_count(nodes.size(), "node"), show_duration(all.duration),
                  show_date_and_time(all.wall_start)) +
           join({remarks.begin(), remarks.end()}, "");
}

} // namespace

std::string fleet_text(const Fleet& fleet, std::size_t top) {
    const std::vector<const FleetRow*> rows = fleet.rows();
    if (rows.empty())
        return "No selected cgroup had a CPU limit.\n" + sources_text(fleet);
    std::vector<Row> table{{"workload", "node", "verdict", "groups", "traced", "limit", "usage",
                            "stalled", "frozen", "stall p99", "longest stop"}};
    bool limits_differ = false;
    for (std::size_t i = 0; i < std::min(top, rows.size()); ++i) {
        table.push_back(cells_of(*rows[i], fleet));
        limits_differ = limits_differ || rows[i]->side.merged.figures.limit_changed;
    }
    std::string text = table_text(table, "lllrrrrrrrr");
    if (rows.size() > top)
        text += format("and {} more; --top {} shows them\n", rows.size() - top, rows.size());
    if (limits_differ)
        text += "* and others\n";
    text += "\n";
    if (const FleetRow& worst = *rows.front(); worst.side.merged.figures.stalls.total > Duration())
        text += format("For why {} stalls and what to change, report on {} alone.\n",
                       printable(worst.workload), quote(fleet.traces()[worst.worst_trace].file));
    return text + sources_text(fleet);
}

} // namespace ts
