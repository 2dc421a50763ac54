// A DemandEstimator works out when a group's work arrived, from when it ran. The two differ only
// after a stall, because the group then has a backlog that arrived unseen.
#pragma once

#include "sizing/ladder.hpp"

#include <utility>
#include <vector>

namespace ts::sizing {

// A Slot holds what a group did in one `slot_length`.
struct Slot {
    float cpus = 0;    // It used this many CPUs on average.
    float stalled = 0; // A limit stalled it for this share of the slot.
};

class DemandEstimator {
public:
    // Appends the demand of the slots that are now known, in cores. Those of an episode are known
    // only at its end.
    void add(Slot slot, std::vector<float>& demand);
    // Ends the episode that is in progress.
    void flush(std::vector<float>& demand);

    // Returns how many CPUs the group keeps busy while it has a backlog.
    [[nodiscard]] float cpus() const { return cpus_; }
    // Returns the time since the last call in which the limit hid how much work there is.
    Duration take_hidden() { return std::exchange(hidden_, {}); }

private:
    void learn_from(float cpus);
    [[nodiscard]] std::vector<float> guess_arrivals();

    // A batch is the work between two idle moments. Work is measured in slots of one CPU.
    float batch_work_ = 0;
    float batch_peak_ = 0;
    // These sums over the recent batches fade with each new one.
    float work_sum_ = 0;
    float work_squares_ = 0;
    float weighted_peaks_ = 0;
    float cpus_ = 1;

    std::vector<float> episode_; // This is the usage in each slot since the first stall.
    bool is_saturated_ = false;
    Duration hidden_{};
    std::uint32_t seed_ = 1;
};

} // namespace ts::sizing
