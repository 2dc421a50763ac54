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
    [[nodiscard]] float backlog_cpus() const { return backlog_cpus_; }
    // Returns the time since the last call in which the limit hid how much work there is.
    Duration take_hidden() { return std::exchange(hidden_, {}); }

private:
    // A RecentMean gives most of its weight to the last ten seconds.
    struct RecentMean {
        float sum = 0;
        float count = 0;

        void add(float value, bool counts);
        [[nodiscard]] float get() const { return count > 0 ? sum / count : 0; }
    };

    void learn_from(Slot slot);
    void count_hidden(bool is_stalled);
    [[nodiscard]] float batch_size() const;
    [[nodiscard]] std::vector<float> guess_arrivals(float total);
    // Work that has arrived runs as soon as a thread is free.
    float run_with_no_limit(float arrived, float cpus);

    // A batch is the work between two idle moments. Work is measured in slots of one CPU.
    struct Batch {
        float work = 0;
        float peak = 0;
        // These two leave out the slots that a stall has cut.
        float whole_work = 0;
        float whole_squares = 0;
    };

    Batch batch_;
    // These sums over the recent batches fade with each new one.
    float work_sum_ = 0;
    float work_squares_ = 0;
    float weighted_peaks_ = 0;
    float weighted_means_ = 0;
    float cpus_ = 1; // It uses this many CPUs at the height of a large batch.
    float backlog_cpus_ = 1;

    RecentMean usage_;
    RecentMean usage_between_episodes_;
    float usage_before_episode_ = 0;

    std::vector<float> episode_; // This is the usage in each slot since the first stall.
    std::size_t quiet_slots_ = 0;
    bool is_saturated_ = false;
    float waiting_ = 0;

    // These count slots. A run of stalls ends with a period that has none.
    std::size_t run_of_stalls_ = 0;
    std::size_t since_stall_ = slots_per_period;
    Duration hidden_{};
    std::uint32_t seed_ = 1;
};

} // namespace ts::sizing
