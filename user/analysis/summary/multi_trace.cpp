#include "analysis/summary/multi_trace.hpp"

#include "base/units.hpp"

#include <algorithm>
#include <utility>

namespace ts {
namespace {

// Both clocks are checked, because the monotonic clock restarts at each boot, and the wall clock
// can be set.
bool overlaps(const Summary& one, const Summary& other) {
    const auto by = [&](auto start) {
        return one.*start < other.*start + other.duration &&
               other.*start < one.*start + one.duration;
    };
    return by(&Summary::start) && by(&Summary::wall_start);
}

double stalled_share(const WorkloadRow& row) {
    return ratio(row.combined.merged.stats.stalls.total, row.combined.merged.observed);
}

} // namespace

void MultiTrace::add(std::string file, Summary summary) {
    const std::vector<GroupSummary> groups = std::exchange(summary.groups, {});
    traces_.push_back({std::move(file), std::move(summary)});
    for (const GroupSummary& group : groups) {
        const std::string workload = workload_or_name(group.info.identity);
        Entry& entry = entries_[{workload, traces_.back().summary.host.name}];
        entry.row.workload = workload;
        add(entry, group);
    }
}

void MultiTrace::add(Entry& entry, const GroupSummary& group) {
    const std::size_t trace = traces_.size() - 1;
    WorkloadRow& row = entry.row;
    const bool is_first = entry.traces_by_group.empty();
    row.combined = is_first ? merge_groups({&group}) : merge_groups({&row.combined.merged, &group});
    row.complete = row.complete && traces_.back().summary.complete();
    if (is_first || group.stats.stalls.total > entry.worst_stalled) {
        row.worst_trace = trace;
        entry.worst_stalled = group.stats.stalls.total;
    }
    std::vector<std::size_t>& earlier = entry.traces_by_group[group.info.id];
    for (const std::size_t other : earlier) {
        if (!overlap_ && overlaps(traces_[other].summary, traces_.back().summary))
            overlap_.emplace(other, trace);
    }
    earlier.push_back(trace);
    row.combined.groups = entry.traces_by_group.size();
}

Summary MultiTrace::overall() const {
    Summary all;
    all.wall_start = WallTime::max();
    WallTime end = WallTime::min();
    for (const auto& [file, summary] : traces_) {
        all.wall_start = std::min(all.wall_start, summary.wall_start);
        end = std::max(end, summary.wall_start + summary.duration);
        all.lost += summary.lost;
        all.lost_samples += summary.lost_samples;
        add_caveats(all.host.caveats, summary.host.caveats);
        all.truncated = all.truncated || summary.truncated;
    }
    all.duration = end - all.wall_start;
    return all;
}

std::vector<const WorkloadRow*> MultiTrace::rows() const {
    std::vector<const WorkloadRow*> rows;
    std::map<std::string_view, double> worst;
    for (const auto& [key, entry] : entries_) {
        rows.push_back(&entry.row);
        worst[key.first] = std::max(worst[key.first], stalled_share(entry.row));
    }
    std::ranges::stable_sort(rows, {}, [&](const WorkloadRow* row) {
        return std::tuple(-worst[row->workload], std::string_view(row->workload),
                          -stalled_share(*row));
    });
    return rows;
}

const TraceSummary& MultiTrace::worst_trace() const {
    const std::vector<const WorkloadRow*> sorted = rows();
    return traces_[sorted.empty() ? 0 : sorted.front()->worst_trace];
}

} // namespace ts
