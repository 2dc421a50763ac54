// A short time range drawn with text. It shows the stalls, the pool, and a lane for each CPU.
#pragma once

#include "analysis/timeline/timeline.hpp"

namespace ts {

// Returns a block character whose height shows a share from 0 to 1, or a space for 0.
std::string_view bar_for(double share);

std::string lanes_text(const TimelineEvents& events, Time start, Time end, const Limit& limit,
                       std::size_t width);

} // namespace ts
