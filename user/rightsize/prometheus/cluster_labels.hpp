// Workloads of the same name in two clusters are not replicas of each other. A ClusterLabels knows
// which cluster is being read, from each label that has the word "cluster" in its name.
#pragma once

#include "prometheus/client.hpp"

namespace ts::rightsize {

class ClusterLabels {
public:
    // Takes over the labels of a series. Throws a usage Error if it is from another cluster.
    void add(const prometheus::Series& series);
    // A series can lack a label, because a remote storage adds some and the rules drop some.
    [[nodiscard]] bool includes(const prometheus::Series& series) const;

private:
    [[nodiscard]] const Label* conflict_with(const prometheus::Series& series) const;

    std::vector<Label> labels_;
};

} // namespace ts::rightsize
