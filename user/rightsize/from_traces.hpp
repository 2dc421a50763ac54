// TraceWorkloads combines the recommendations of `report` for the replicas of each workload.
#pragma once

#include "rightsize/workload.hpp"

#include <set>

namespace ts::rightsize {

class TraceWorkloads {
public:
    // The assessment must have been made with AssessOptions::for_sizing.
    void add(const Summary& summary, const GroupSummary& group, const Assessment& assessment);

    [[nodiscard]] std::vector<Workload> workloads() const;

private:
    // A Replica is one group in one trace.
    struct Replica {
        Workload figures;
        std::string node;
        WallTime start;
        WallTime end;
        bool was_removed = false;
    };

    static Workload combine(const std::vector<Replica>& replicas);

    std::map<std::string, std::vector<Replica>> replicas_;
};

} // namespace ts::rightsize
