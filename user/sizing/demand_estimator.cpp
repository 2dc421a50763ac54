#include "sizing/demand_estimator.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace ts::sizing {
namespace {

using namespace std::chrono_literals;

constexpr float idle_cpus = 0.3F;
constexpr float fading = 0.995F;
// The backlog has cleared when the group uses less than this share of the CPUs that it can use.
constexpr float cleared_share = 0.6F;
// An episode of the first length hides the peaks of the demand. After the second, the clients are
// taken to wait for their replies, so that the group would use any CPU time that it could get.
constexpr std::size_t hiding_slots = 500ms / slot_length;
constexpr std::size_t saturated_slots = 20s / slot_length;
// The batches that cause stalls are larger than a typical one. These two numbers were fitted to the
// runs that docs/sizing-checked.md names.
constexpr float hidden_batch_factor = 1.5F;
constexpr std::size_t batches_at_start = 2;

} // namespace

// A large batch counts for much more than a small one, because only large ones exhaust a quota.
void DemandEstimator::learn_from(float cpus) {
    if (cpus > idle_cpus / 6) {
        batch_work_ += cpus;
        batch_peak_ = std::max(batch_peak_, cpus);
    }
    if (batch_work_ == 0 || (cpus >= idle_cpus && batch_work_ <= slots_per_period * batch_peak_))
        return;
    const float square = batch_work_ * batch_work_;
    work_sum_ = fading * work_sum_ + batch_work_;
    work_squares_ = fading * work_squares_ + square;
    weighted_peaks_ = fading * weighted_peaks_ + square * batch_peak_;
    cpus_ = std::max(1.0F, weighted_peaks_ / work_squares_);
    batch_work_ = batch_peak_ = 0;
}

void DemandEstimator::add(Slot slot, std::vector<float>& demand) {
    learn_from(slot.cpus);
    if (episode_.empty() && !is_saturated_ && slot.stalled == 0)
        return demand.push_back(slot.cpus);
    episode_.push_back(slot.cpus);
    if (slot.stalled == 0 && slot.cpus < cleared_share * cpus_)
        return flush(demand);
    if (is_saturated_ || episode_.size() > saturated_slots) {
        is_saturated_ = true;
        hidden_ += episode_.size() * slot_length;
        demand.insert(demand.end(), episode_.size(), cpus_);
        episode_.clear();
    }
}

// Returns the work that arrived in each slot of the episode. It comes in equal batches at random
// times, but no batch comes after the group had begun to work on it.
std::vector<float> DemandEstimator::guess_arrivals() {
    const float total = std::reduce(episode_.begin(), episode_.end());
    const float batch =
        std::max(1.0F, work_sum_ > 0 ? hidden_batch_factor * work_squares_ / work_sum_ : 0);
    std::vector<std::size_t> slots(static_cast<std::size_t>(total / batch) + 1);
    std::minstd_rand random(seed_);
    for (std::size_t index = batches_at_start; index < slots.size(); ++index)
        slots[index] = random() % episode_.size();
    seed_ = static_cast<std::uint32_t>(random());
    std::ranges::sort(slots);

    std::vector<float> arrived(episode_.size());
    float placed = 0;
    float served = episode_.front();
    for (std::size_t latest = 0; const std::size_t slot : slots) {
        while (served <= placed && latest + 1 < episode_.size())
            served += episode_[++latest];
        arrived[std::min(slot, latest)] += std::clamp(total - placed, 0.0F, batch);
        placed += batch;
    }
    return arrived;
}

// With no limit, the work would have run as soon as a thread was free.
void DemandEstimator::flush(std::vector<float>& demand) {
    is_saturated_ = false;
    if (episode_.empty())
        return;
    if (episode_.size() >= hiding_slots)
        hidden_ += episode_.size() * slot_length;
    float waiting = 0;
    for (std::size_t slot = 0; const float arrived : guess_arrivals()) {
        waiting += arrived;
        demand.push_back(std::min(waiting, std::max(cpus_, episode_[slot++])));
        waiting -= demand.back();
    }
    demand.back() += waiting;
    episode_.clear();
}

} // namespace ts::sizing
