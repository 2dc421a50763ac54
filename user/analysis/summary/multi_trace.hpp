// Many traces' summaries, added up by workload and node.
#pragma once

#include "analysis/summary/comparison.hpp"

#include <map>

namespace ts {

struct TraceSummary {
    std::string file;
    Summary summary; // without its groups
};

struct WorkloadRow {
    std::string workload; // or the group's name, where it has none
    CombinedGroup side;
    std::size_t worst_trace = 0; // in which it was stalled for longest
    bool complete = true;
};

class MultiTrace {
public:
    void add(std::string file, Summary summary);

    [[nodiscard]] const std::vector<TraceSummary>& traces() const { return traces_; }
    // From the first start to the last end, with all the losses. It has no host and no groups.
    [[nodiscard]] Summary overall() const;
    // A workload's rows are together. The one with the worst row comes first, as does that row.
    [[nodiscard]] std::vector<const WorkloadRow*> rows() const;
    // Two traces that cover some of the same time of a group, which then counts twice.
    [[nodiscard]] std::optional<std::pair<std::size_t, std::size_t>> overlap() const {
        return overlap_;
    }

private:
    struct Entry {
        WorkloadRow row;
        Duration worst_stalled{};
        std::map<GroupId, std::vector<std::size_t>> traces_of;
    };

    void add(Entry& entry, const GroupSummary& group);

    std::vector<TraceSummary> traces_;
    std::map<std::pair<std::string, std::string>, Entry> entries_; // by workload and node
    std::optional<std::pair<std::size_t, std::size_t>> overlap_;
};

} // namespace ts
