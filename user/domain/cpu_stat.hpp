// These values are read from a cgroup's files, with no tracing.
#pragma once

#include "event.hpp"

namespace ts {

struct CpuStat {
    // On cgroup v1, this is known only if cpuacct is mounted with cpu.
    std::optional<Duration> usage;
    std::uint64_t periods = 0;
    std::uint64_t throttled_periods = 0;
    Duration throttled{}; // This is a sum over CPUs.
    Duration span{};      // This is the time since boot, or between two readings.

    [[nodiscard]] CpuStat since(const CpuStat& earlier) const {
        return {usage && earlier.usage ? std::optional(*usage - *earlier.usage) : std::nullopt,
                periods - earlier.periods, throttled_periods - earlier.throttled_periods,
                throttled - earlier.throttled, span - earlier.span};
    }
};

struct CgroupReading {
    GroupId id = 0;
    Identity identity;
    Limit limit;
    // This is cpu.shares on cgroup v1, and cpu.weight on v2.
    std::optional<std::uint32_t> weight;
};

} // namespace ts
