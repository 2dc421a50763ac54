// A SlidingWindow combines the last few intervals into one summary.
#pragma once

#include "analysis/summary/summary.hpp"

#include <deque>

namespace ts {

class SlidingWindow {
public:
    explicit SlidingWindow(std::size_t intervals) : max_intervals_(intervals) {}

    void add(const Summary& interval);
    // Returns their sum. A stall that spans two intervals is counted in both.
    [[nodiscard]] Summary merged() const;

private:
    std::size_t max_intervals_;
    std::deque<Summary> intervals_;
};

} // namespace ts
