// A stretch of time drawn with text: the stalls, the pool, and a lane for each CPU.
#pragma once

#include "analysis/timeline/timeline.hpp"

namespace ts {

// From none to all, as a blank or one of eight heights.
std::string_view bar_for(double share);

std::string lanes_text(const TimelineEvents& events, Time start, Time end, const Limit& limit,
                       std::size_t width);

} // namespace ts
