// A stretch of work that a trace shows: one thread, or one CPU, from waking to going idle.
#pragma once

#include "event.hpp"

namespace ts {

struct CpuBurst {
    Time arrival;
    Duration work{};
    Time end;
    Cpu cpu = UINT32_MAX; // if it is not known
};

using CpuBursts = std::vector<CpuBurst>;

} // namespace ts
