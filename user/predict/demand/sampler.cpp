#include "predict/demand/sampler.hpp"

#include "base/units.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t stretches_in_budget = 32;
constexpr Duration min_stretch = 500ms;
constexpr Duration max_stretch = 30s;
constexpr Duration usual_slice = 5ms;

template <typename Entry> void append(std::vector<Entry>& list, const std::vector<Entry>& more) {
    list.insert(list.end(), more.begin(), more.end());
}

} // namespace

std::size_t Sampler::Stretch::steps() const {
    return std::max(activity.cpu_bursts.size(), activity.requests.size()) +
           std::max(activity.readings.size(), activity.freezes.size()) +
           static_cast<std::size_t>(cpu / usual_slice);
}

Sampler::Sampler(Time start, std::size_t budget) : budget_(budget) {
    stretches_.push_back({0, {start, Time::max()}});
}

Activity* Sampler::activity_at(Time time) {
    // This bounds the memory if a damaged trace has endless events with no time between them.
    constexpr std::size_t max_entries = 1U << 20U;
    for (auto one = stretches_.rbegin(); one != stretches_.rend(); ++one) {
        if (time >= one->time.start)
            return time < one->time.end && one->activity.entries() < max_entries ? &one->activity
                                                                                 : nullptr;
    }
    return nullptr;
}

void Sampler::add(const UsageReading& reading, Duration stalled) {
    Stretch& stretch = stretches_.back();
    stretch.activity.readings.push_back(reading);
    stretch.cpu += reading.cpu;
    stretch.stalled += stalled;
    stretch.largest_reading = std::max(stretch.largest_reading, reading.cpu);
}

// A stretch should not end in the middle of a backlog, because its work may be replayed alone.
bool Sampler::is_stretch_full(Time time, bool has_backlog) const {
    const Stretch& stretch = stretches_.back();
    const Duration length = time - stretch.time.start;
    return length >= max_stretch ||
           (length >= min_stretch &&
            stretch.steps() * stretches_in_budget >= budget_ * (has_backlog ? 2 : 1));
}

void Sampler::close_stretch(Time time) {
    stretches_.back().time.end = time;
    stretches_.push_back({stretches_.back().number + 1, {time, Time::max()}});
    trim();
}

void Sampler::set_budget(std::size_t budget) {
    budget_ = budget;
    trim();
}

void Sampler::trim() {
    for (;;) {
        std::size_t worst_steps = 0;
        std::size_t worst_count = 0;
        std::size_t other_steps = 0;
        std::size_t other_count = 0;
        Stretch* least_bad = nullptr;
        for (Stretch& one : stretches_) {
            if (&one == &stretches_.back())
                break;
            (one.is_among_worst ? worst_steps : other_steps) += one.steps();
            ++(one.is_among_worst ? worst_count : other_count);
            if (one.is_among_worst &&
                (least_bad == nullptr || one.badness() < least_bad->badness()))
                least_bad = &one;
        }
        if (worst_steps + other_steps <= budget_ || (worst_count <= 1 && other_count <= 2))
            return;
        if (worst_count > 1 && (worst_steps > budget_ / 2 || other_count <= 2))
            least_bad->is_among_worst = false;
        else
            stride_ *= 2;
        std::erase_if(stretches_, [&](const Stretch& one) {
            return !one.is_among_worst && one.number % stride_ != 0;
        });
    }
}

std::size_t Sampler::entries() const {
    std::size_t count = 0;
    for (const Stretch& one : stretches_)
        count += one.activity.entries();
    return count;
}

void Sampler::copy_to(Demand& demand) const {
    const auto time_of = [&](const Stretch& one) {
        return Interval{one.time.start, std::min(one.time.end, demand.time.end)};
    };
    Duration not_worst = demand.time.length();
    Duration sampled{};
    for (const Stretch& one : stretches_) {
        if (one.is_among_worst)
            not_worst -= time_of(one).length();
        else
            sampled += time_of(one).length();
    }
    const auto weight =
        static_cast<std::uint64_t>(std::clamp(std::round(ratio(not_worst, sampled)), 1.0, 1e9));

    Activity& all = demand.activity;
    for (const Stretch& one : stretches_) {
        const SampledInterval interval{time_of(one), one.is_among_worst ? 1 : weight};
        if (!demand.sample.empty() && demand.sample.back().weight == interval.weight &&
            demand.sample.back().time.end == interval.time.start)
            demand.sample.back().time.end = interval.time.end;
        else if (interval.time.length() > Duration())
            demand.sample.push_back(interval);
        append(all.readings, one.activity.readings);
        append(all.stalls, one.activity.stalls);
        append(all.freezes, one.activity.freezes);
        append(all.cpu_bursts, one.activity.cpu_bursts);
        append(all.requests, one.activity.requests);
    }
    std::ranges::stable_sort(all.cpu_bursts, {}, &CpuBurst::arrival);
    std::ranges::stable_sort(all.requests, {}, &ServedRequest::start);
}

} // namespace ts
