// The text of `limits`.
#pragma once

#include "domain/limit_tree.hpp"

namespace ts {

std::string limits_text(const LimitTree& tree);

// What would be written for a container. Either may be missing.
struct Conversion {
    std::optional<std::int64_t> request;
    std::optional<std::int64_t> limit;
    Duration period{};
};
std::string conversion_text(const Conversion& conversion);

// The counters' change in each of some short stretches.
struct Samples {
    const LimitRow* row;
    std::vector<CpuStat> changes;
};
// A line for one sample of the only group, or for many samples of each of the busiest.
std::string sample_text(const LimitRow& row, const CpuStat& change, WallTime time);
std::string sawtooth_text(const std::vector<Samples>& groups, std::size_t top, WallTime time);

} // namespace ts
