// An Activity holds what a trace shows about a group's work, in some part of its time.
#pragma once

#include "predict/demand/cpu_burst.hpp"

#include <algorithm>

namespace ts {

struct Interval {
    Time start;
    Time end;

    [[nodiscard]] Duration length() const { return end - start; }
};

inline Duration overlap_of(Interval one, Interval other) {
    return std::max(std::min(one.end, other.end) - std::max(one.start, other.start), Duration());
}

// A UsageReading is the exact CPU time of one period, or of 100 ms if the group has no limit.
struct UsageReading {
    Time start;
    Time end;
    Duration cpu{};
};

struct ServedRequest {
    Time start;
    Time end;
    Time read; // The server did not work on it before this time.
    std::uint32_t connection = 0;
    bool is_answered = true;
};

// Each list is sorted by the time at which its entries start, once the Activity is complete.
struct Activity {
    std::vector<UsageReading> readings;
    // These include the stalls that the limit of a parent cgroup caused.
    std::vector<Interval> stalls;
    std::vector<Interval> freezes;
    CpuBursts cpu_bursts;
    std::vector<ServedRequest> requests;

    [[nodiscard]] std::size_t entries() const {
        return readings.size() + stalls.size() + freezes.size() + cpu_bursts.size() +
               requests.size();
    }
};

// A SampledInterval stands for `weight` intervals like itself, of which the others were not kept.
struct SampledInterval {
    Interval time;
    std::uint64_t weight = 1;
};

// An IntervalSum says how much of any time is covered by a list of intervals.
class IntervalSum {
public:
    // The intervals must be sorted, must not overlap, and must outlive this object.
    explicit IntervalSum(const std::vector<Interval>& intervals) : intervals_(intervals) {
        before_.reserve(intervals.size() + 1);
        before_.emplace_back();
        for (const Interval& one : intervals)
            before_.push_back(before_.back() + one.length());
    }

    [[nodiscard]] Duration within(Interval time) const {
        return time.end > time.start ? until(time.end) - until(time.start) : Duration();
    }
    [[nodiscard]] Duration outside(Interval time) const {
        return std::max(time.length() - within(time), Duration());
    }

private:
    [[nodiscard]] Duration until(Time time) const {
        const auto next = std::ranges::lower_bound(intervals_, time, {}, &Interval::end);
        const Duration whole = before_[static_cast<std::size_t>(next - intervals_.begin())];
        return next != intervals_.end() && next->start < time ? whole + (time - next->start)
                                                              : whole;
    }

    const std::vector<Interval>& intervals_;
    std::vector<Duration> before_;
};

} // namespace ts
