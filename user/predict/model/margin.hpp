// A trace is a sample of the traffic. Another trace of the same traffic would have other peaks, so
// a range is found by replaying with a little more work, and with a little less.
#pragma once

#include "predict/model/jobs.hpp"

namespace ts {

class Margin {
public:
    Margin() = default;
    explicit Margin(const JobList& list);

    // Returns the share of work to add or remove. It is larger if few peaks exceed the limit, and
    // if the peaks differ much from each other.
    [[nodiscard]] double under(const Limit& limit) const;

private:
    std::vector<Duration> peaks_; // This is the work that arrived in each 100 ms, largest first.
};

} // namespace ts
