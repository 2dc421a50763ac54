#include "sizing/demand_estimator.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace ts::sizing {
namespace {

using namespace std::chrono_literals;

constexpr float idle_cpus = 0.3F;
constexpr float fading = 0.995F;
// Stalls in every period for the first of these times hide the peaks of the demand. After an
// episode as long as the second, the clients are taken to wait for their replies, so that the group
// would use any CPU time that it could get.
constexpr std::size_t hiding_slots = 500ms / slot_length;
constexpr std::size_t saturated_slots = 10s / slot_length;

// The numbers below were fitted to the runs that docs/sizing-checked.md names.
// The backlog has cleared when the group uses less than this share of its CPUs for so many slots.
constexpr float cleared_share = 0.45F;
constexpr std::size_t cleared_slots = 2;
// The batches that cause stalls are larger than a typical one.
constexpr float hidden_batch_factor = 1.25F;
constexpr std::size_t batches_at_start = 2;
// If the usage before an episode was below this share of the usage in it, then steady arrivals
// cannot explain the episode. It was a job, whose work was all there at its start.
constexpr float steady_share = 0.15F;
// The slots in which a stall begins or ends make an episode look less parallel than it was.
constexpr float episode_cpus_factor = 1.2F;

} // namespace

// A large batch counts for much more than a small one, because only large ones exhaust a quota.
void DemandEstimator::learn_from(Slot slot) {
    if (slot.cpus > idle_cpus / 6) {
        batch_.work += slot.cpus;
        batch_.peak = std::max(batch_.peak, slot.cpus);
        batch_.whole_work += slot.stalled == 0 ? slot.cpus : 0;
        batch_.whole_squares += slot.stalled == 0 ? slot.cpus * slot.cpus : 0;
    }
    if (batch_.work == 0 ||
        (slot.cpus >= idle_cpus && batch_.work <= slots_per_period * batch_.peak))
        return;
    const Batch batch = std::exchange(batch_, {});
    const float square = batch.work * batch.work;
    const float mean = batch.whole_work > 0 ? batch.whole_squares / batch.whole_work : batch.peak;
    work_sum_ = fading * work_sum_ + batch.work;
    work_squares_ = fading * work_squares_ + square;
    weighted_peaks_ = fading * weighted_peaks_ + square * batch.peak;
    weighted_means_ = fading * weighted_means_ + square * mean;
    cpus_ = std::max(1.0F, weighted_peaks_ / work_squares_);
    backlog_cpus_ = std::max(1.0F, weighted_means_ / work_squares_);
}

void DemandEstimator::RecentMean::add(float value, bool counts) {
    constexpr float kept = 1 - 1.0F / (10s / slot_length);
    // Numbers that fade for ever would become subnormal, which is slow to compute with.
    constexpr float least = 1e-6F;
    sum = std::max(least, kept * sum + (counts ? value : 0));
    count = std::max(least, kept * count + (counts ? 1.0F : 0));
}

void DemandEstimator::count_hidden(bool is_stalled) {
    if (!is_stalled) {
        ++since_stall_;
        return;
    }
    const std::size_t before = since_stall_ < slots_per_period ? run_of_stalls_ : 0;
    run_of_stalls_ = since_stall_ < slots_per_period ? before + since_stall_ + 1 : 1;
    since_stall_ = 0;
    if (run_of_stalls_ >= hiding_slots)
        hidden_ += (run_of_stalls_ - (before >= hiding_slots ? before : 0)) * slot_length;
}

float DemandEstimator::run_with_no_limit(float arrived, float cpus) {
    const float work = std::min(waiting_ + arrived, cpus);
    waiting_ = std::max(0.0F, waiting_ + arrived - work);
    return work;
}

void DemandEstimator::add(Slot slot, std::vector<float>& demand) {
    learn_from(slot);
    count_hidden(slot.stalled > 0);
    const bool was_calm = episode_.empty() && !is_saturated_;
    const bool is_calm = was_calm && slot.stalled == 0;
    if (was_calm && !is_calm)
        usage_before_episode_ = usage_.get();
    usage_.add(slot.cpus, true);
    usage_between_episodes_.add(slot.cpus, is_calm);
    if (is_calm)
        return demand.push_back(run_with_no_limit(slot.cpus, std::max(cpus_, slot.cpus)));

    episode_.push_back(slot.cpus);
    const bool is_quiet = slot.stalled == 0 && slot.cpus < cleared_share * cpus_;
    quiet_slots_ = is_quiet ? quiet_slots_ + 1 : 0;
    // A group that is always busy is never quiet, but a backlog would have stalled it again.
    if (quiet_slots_ >= cleared_slots || since_stall_ >= 2 * slots_per_period)
        return flush(demand);
    if (is_saturated_ || episode_.size() > saturated_slots) {
        is_saturated_ = true;
        demand.insert(demand.end(), episode_.size(), cpus_);
        episode_.clear();
    }
}

float DemandEstimator::batch_size() const {
    return std::max(1.0F, work_sum_ > 0 ? hidden_batch_factor * work_squares_ / work_sum_ : 0);
}

// Returns the work that arrived in each slot of the episode. It comes in equal batches at random
// times, but no batch comes after the group had begun to work on it.
std::vector<float> DemandEstimator::guess_arrivals(float total) {
    const float batch = batch_size();
    std::vector<std::size_t> slots(static_cast<std::size_t>(total / batch) + 1);
    const float steady_work =
        usage_before_episode_ / steady_share * static_cast<float>(episode_.size());
    const auto in_job = static_cast<std::size_t>(std::max(0.0F, total - steady_work) / batch);
    std::minstd_rand random(seed_);
    for (std::size_t index = std::max(batches_at_start, in_job); index < slots.size(); ++index)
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

void DemandEstimator::flush(std::vector<float>& demand) {
    is_saturated_ = false;
    if (episode_.empty())
        return;
    const float total = std::reduce(episode_.begin(), episode_.end());
    const float squares =
        std::inner_product(episode_.begin(), episode_.end(), episode_.begin(), 0.0F);
    const float cpus =
        std::clamp(episode_cpus_factor * squares / std::max(total, 1e-3F), 1.0F, cpus_);
    // Clients that wait for their replies send less during a stall. The group is then busier
    // between its episodes than on average, and that is how busy it would be with no limit.
    const float growth = usage_between_episodes_.count > slots_per_period
                             ? std::max(1.0F, usage_between_episodes_.get() / usage_.get())
                             : 1;
    for (std::size_t slot = 0; const float arrived : guess_arrivals(total))
        demand.push_back(run_with_no_limit(growth * arrived, std::max(cpus, episode_[slot++])));
    if (growth > 1)
        waiting_ = std::min(waiting_, batch_size());
    episode_.clear();
}

} // namespace ts::sizing
