// An IntervalHistory holds the recent stalls, or the recent episodes, of one group. It says quickly
// how much of any time range they cover.
#pragma once

#include "event.hpp"

#include <algorithm>

namespace ts {

class IntervalHistory {
public:
    // Older intervals are forgotten, so a longer request misses its earliest stalls.
    static constexpr Duration max_age = std::chrono::seconds(60);

    struct Interval {
        Time start;
        Time end;
        Duration covered_before{}; // This is the total length of all earlier intervals.
    };

    // Intervals must be added in order. The new one is open until set_last_end() is called.
    void open(Time start) {
        const Duration covered = covered_until(start);
        // Old intervals are dropped in bulk, so that each one is moved about once.
        if (const auto middle = intervals_.begin() + std::ssize(intervals_) / 2;
            !intervals_.empty() && middle->end < start - max_age)
            intervals_.erase(intervals_.begin(), middle);
        intervals_.push_back({start, Time::max(), covered});
    }
    void set_last_end(Time end) { intervals_.back().end = end; }

    // Returns the last interval that began at or before `time`, or null.
    [[nodiscard]] const Interval* last_before(Time time) const {
        if (!intervals_.empty() && intervals_.back().start <= time)
            return &intervals_.back();
        const auto next = std::ranges::upper_bound(intervals_, time, {}, &Interval::start);
        return next == intervals_.begin() ? nullptr : &*(next - 1);
    }

    [[nodiscard]] Duration covered(Time start, Time end) const {
        return covered_until(end) - covered_until(start);
    }

    // Returns how many intervals overlap the range. A range of no length overlaps the interval that
    // it is in.
    [[nodiscard]] std::uint64_t count(Time start, Time end) const {
        const Interval* last = last_before(std::max(start, end - Duration(1)));
        if (last == nullptr)
            return 0;
        const Interval* first = last_before(start);
        first = first == nullptr ? intervals_.data() : first->end > start ? first : first + 1;
        return static_cast<std::uint64_t>(last + 1 - first);
    }

private:
    [[nodiscard]] Duration covered_until(Time time) const {
        if (const Interval* last = last_before(time))
            return last->covered_before + (std::min(time, last->end) - last->start);
        return intervals_.empty() ? Duration() : intervals_.front().covered_before;
    }

    std::vector<Interval> intervals_;
};

} // namespace ts
