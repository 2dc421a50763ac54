// A Startup is the work that a container does at full speed before it becomes quiet.
#pragma once

#include <algorithm>

namespace ts::sizing {

struct Startup {
    double cpu_seconds = 0;
    double cores = 0; // It kept this many CPUs busy while no limit stopped it.
    bool operator==(const Startup&) const = default;

    [[nodiscard]] double seconds_under(double limit_cores) const {
        return cpu_seconds / std::min(limit_cores, cores);
    }
};

} // namespace ts::sizing
