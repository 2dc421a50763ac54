// The JSON of `limits`.
#pragma once

#include "output/text/limits.hpp"

namespace ts {

std::string limits_json(const LimitTree& tree);
std::string conversion_json(const Conversion& conversion);
std::string sample_json(const LimitRow& row, const CpuStat& change, Time end, Duration unix_offset);

} // namespace ts
