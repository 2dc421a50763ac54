// A MultiTrace adds up the summaries of many traces, by workload and node.
#pragma once

#include "analysis/summary/comparison.hpp"

#include <map>

namespace ts {

struct TraceSummary {
    std::string file;
    Summary summary; // Its groups are left out.
};

struct WorkloadRow {
    std::string workload; // This is the group's name if the group has no workload.
    CombinedGroup combined;
    std::size_t worst_trace = 0; // The workload was stalled longest in this trace.
    bool complete = true;
};

class MultiTrace {
public:
    void add(std::string file, Summary summary);

    [[nodiscard]] const std::vector<TraceSummary>& traces() const { return traces_; }
    // Returns a summary from the first start to the last end, with all the losses and caveats.
    // It has no groups, and no other facts about a host.
    [[nodiscard]] Summary overall() const;
    // Returns the rows, grouped by workload. The workload with the worst row comes first, and each
    // workload's rows are sorted worst first.
    [[nodiscard]] std::vector<const WorkloadRow*> rows() const;
    // Returns the worst trace of the first row, or the first trace if there is no row.
    [[nodiscard]] const TraceSummary& worst_trace() const;
    // Returns two traces that cover the same time of a group, if there are any. That time is
    // counted twice.
    [[nodiscard]] std::optional<std::pair<std::size_t, std::size_t>> overlap() const {
        return overlap_;
    }

private:
    struct Entry {
        WorkloadRow row;
        Duration worst_stalled{};
        std::map<GroupId, std::vector<std::size_t>> traces_by_group;
    };

    void add(Entry& entry, const GroupSummary& group);

    std::vector<TraceSummary> traces_;
    // The key is the workload and the node.
    std::map<std::pair<std::string, std::string>, Entry> entries_;
    std::optional<std::pair<std::size_t, std::size_t>> overlap_;
};

} // namespace ts
