#include "predict/model/model.hpp"

#include "base/units.hpp"
#include "predict/model/burst_jobs.hpp"
#include "predict/model/request_jobs.hpp"
#include "predict/model/step_jobs.hpp"
#include "predict/model/threads.hpp"

namespace ts {
namespace {

using enum Assumption;
using simulator::Pacing;

constexpr double min_saturated_share = 0.95;
constexpr std::uint64_t min_requests = 20;
// With more background work than the first share, the requests show too little of the demand to
// give the range by themselves. With more than the second, they are not used.
constexpr double much_background = 0.3;
constexpr double too_much_background = 0.6;

// Idleness can last for days, and a few minutes of it stand for the rest. Returns how many times.
std::uint64_t shorten_idleness(std::vector<Interval>& intervals) {
    Duration total{};
    for (const Interval& one : intervals)
        total += one.length();
    const Duration::rep repeats = std::max<Duration::rep>(total / std::chrono::minutes(2), 1);
    for (Interval& one : intervals)
        one.end = one.start + std::max(one.length() / repeats, Duration(1));
    return static_cast<std::uint64_t>(repeats);
}

std::vector<Part> parts_of(const Demand& demand, const std::vector<Phase>& phases) {
    std::map<std::pair<PhaseKind, std::uint64_t>, std::vector<Interval>> intervals;
    for (const Phase& phase : phases) {
        for (const auto& [time, weight] : demand.sample) {
            if (overlap_of(phase.time, time) > Duration())
                intervals[{phase.kind, weight}].push_back(
                    {std::max(phase.time.start, time.start), std::min(phase.time.end, time.end)});
        }
    }
    if (intervals.empty())
        intervals[{PhaseKind::load, 1}] = {{demand.time.start, demand.time.start + Duration(1)}};
    std::vector<Part> parts;
    parts.reserve(intervals.size());
    for (auto& [key, list] : intervals) {
        const std::uint64_t repeats = key.first == PhaseKind::idle ? shorten_idleness(list) : 1;
        parts.push_back(
            {key.first, key.second * repeats, list, pack(demand, list, list.front().start)});
    }
    std::ranges::stable_sort(parts, {}, [](const Part& part) { return part.packed.time.start; });
    return parts;
}

// Returns whether nearly every period had a stall.
bool is_saturated(const Packed& packed, Duration period) {
    const IntervalSum stalled(packed.activity.stalls);
    Duration in_stalled_periods{};
    for (const UsageReading& reading : packed.activity.readings) {
        if (stalled.within({reading.start, reading.end}) > Duration())
            in_stalled_periods += std::min(reading.end - reading.start, period);
    }
    return ratio(in_stalled_periods, packed.time.length()) >= min_saturated_share;
}

class ModelBuilder {
public:
    ModelBuilder(const Demand& demand, const Host& host, std::uint32_t pool)
        : demand_(demand), host_(host), model_{phases_of(demand), {}, pool},
          full_pool_(std::min(pool, concurrency_of(demand.activity).max)) {
        // Grants show only one thread on each CPU.
        if (demand.source == DemandSource::grants)
            full_pool_ = std::min(full_pool_, static_cast<std::uint32_t>(demand.cpus.size()));
    }

    Model build() {
        model_.parts = parts_of(demand_, model_.phases);
        if (has_enough_requests())
            add_requests();
        for (Part& part : model_.parts) {
            if (has_fixed_work(part.phase))
                add_steps(part);
            else if (part.phase == PhaseKind::idle || !model_.uses_requests ||
                     model_.has_much_background || demand_.is_timed_by_server)
                add_bursts(part);
        }
        const auto longest = std::ranges::max_element(model_.parts, {}, [](const Part& part) {
            return std::pair(part.phase == PhaseKind::load, part.packed.time.length());
        });
        if (longest->phase == PhaseKind::load)
            model_.speed_with_helpers =
                speed_with_helpers(longest->packed.activity, model_.threads, host_.tick);
        model_.margin = Margin(longest->jobs.at(likely));
        return std::move(model_);
    }

private:
    [[nodiscard]] bool has_enough_requests() const {
        const auto all = static_cast<double>(demand_.paired_requests + demand_.unpaired_requests);
        return demand_.paired_requests >= min_requests &&
               static_cast<double>(demand_.unpaired_requests) <=
                   RequestStats::max_unpaired_share * all;
    }

    void add_requests() {
        std::vector<std::pair<Part*, RequestJobs>> all;
        double background = 0;
        for (Part& part : model_.parts) {
            if (part.phase != PhaseKind::load)
                continue;
            all.emplace_back(&part, RequestJobs(part.packed, host_.tick));
            background = std::max(background, all.back().second.background_share());
        }
        model_.has_much_background = background > much_background;
        if (background > too_much_background)
            return;
        for (auto& [part, requests] : all) {
            model_.uses_requests = true;
            part->jobs[likely] = requests.jobs(likely, model_.threads);
            part->jobs[even] = requests.jobs(even, model_.threads);
            part->jobs[at_once] = requests.jobs(at_once, model_.threads);
        }
    }

    // A step with more pieces than CPUs would leave most CPUs idle during its last piece.
    void add_steps(Part& part) const {
        const auto cpus = static_cast<std::uint32_t>(demand_.cpus.size());
        const std::uint32_t widest = cpus > 0 ? std::min(model_.threads, cpus) : model_.threads;
        part.jobs[likely] = step_jobs(part.packed, Pacing::steps, model_.threads);
        part.jobs[at_once] = step_jobs(part.packed, Pacing::steps, widest, at_once);
    }

    // If the part has requests, they remain the likely case.
    void add_bursts(Part& part) {
        const BurstJobs bursts(part.packed, full_pool_);
        if (part.phase == PhaseKind::idle) {
            part.jobs[likely] = bursts.likely();
            return;
        }
        part.jobs[at_once] = bursts.at_once();
        part.jobs[clients_wait] = step_jobs(part.packed, Pacing::repeated_steps, model_.threads);
        // Under 1% of the work cannot change the 99th percentile.
        model_.has_hidden_work |= bursts.hidden_share() > 0.01;
        if (model_.uses_requests)
            return;
        part.jobs[even] = bursts.even();
        const bool saturated = is_saturated(part.packed, demand_.limit().period);
        part.jobs[likely] = saturated ? part.jobs[clients_wait] : bursts.likely();
        model_.is_saturated |= saturated;
    }

    const Demand& demand_;
    const Host& host_;
    Model model_;
    std::uint32_t full_pool_;
};

} // namespace

Model make_model(const Demand& demand, const Host& host, std::uint32_t pool) {
    return ModelBuilder(demand, host, pool).build();
}

} // namespace ts
