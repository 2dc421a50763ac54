// What a cgroup's files say, with no tracing.
#pragma once

#include "event.hpp"

namespace ts {

struct CpuStat {
    std::optional<Duration> usage; // v1 has it only beside cpuacct
    std::uint64_t periods = 0;
    std::uint64_t throttled_periods = 0;
    Duration throttled{}; // summed over CPUs
    Duration span{};      // since the boot, or between two readings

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
    std::optional<std::uint32_t> weight; // v1's shares, or v2's weight
};

} // namespace ts
