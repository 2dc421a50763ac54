// A CpuRun says that threads of one cgroup used `cpu` of one CPU between `start` and `end`.
#pragma once

#include "event.hpp"

namespace ts {

struct CpuRun {
    GroupId cgroup = 0;
    Time start;
    Time end;
    Duration cpu{};
    bool operator==(const CpuRun&) const = default;
};

} // namespace ts
