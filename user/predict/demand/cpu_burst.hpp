// A CpuBurst is the work of one thread or one CPU in a trace, from waking up to going idle.
#pragma once

#include "event.hpp"

namespace ts {

struct CpuBurst {
    Time arrival;
    Duration work{};
    Time end;
    Cpu cpu = UINT32_MAX; // UINT32_MAX means that the CPU is unknown.
};

using CpuBursts = std::vector<CpuBurst>;

} // namespace ts
