#include "predict/model/burst_jobs.hpp"

#include "base/units.hpp"

#include <queue>

namespace ts {
namespace {

using namespace std::chrono_literals;
using simulator::Job;

// Threads that wake each other after a refill have all started within this time.
constexpr Duration wake_up_time = 5ms;

// Returns the burst size up to which a quarter of the work is done. Neither many tiny bursts nor a
// few bursts that have joined together can change that size much.
Duration typical_request(const CpuBursts& cpu_bursts, Duration total) {
    std::vector<Duration> sizes(cpu_bursts.size());
    std::ranges::transform(cpu_bursts, sizes.begin(), &CpuBurst::work);
    std::ranges::sort(sizes);
    Duration sum{};
    const auto found =
        std::ranges::find_if(sizes, [&](Duration work) { return (sum += work) >= total / 4; });
    return std::clamp<Duration>(found != sizes.end() ? *found : Duration(), 1ms, 50ms);
}

Job job_of(const CpuBurst& cpu_burst, bool divisible) {
    return {cpu_burst.arrival, cpu_burst.work,
            static_cast<std::uint16_t>(std::min<Cpu>(cpu_burst.cpu, Job::any_cpu)), divisible};
}

JobList sorted(std::vector<Job> jobs) {
    std::ranges::stable_sort(jobs, {}, &Job::arrival);
    return {std::move(jobs)};
}

} // namespace

BurstJobs::BurstJobs(const Packed& packed, std::uint32_t full_pool)
    : packed_(packed), cpu_bursts_(packed.activity.cpu_bursts), full_pool_(std::max(full_pool, 1U)),
      stalled_(packed.activity.stalls) {
    for (const CpuBurst& cpu_burst : cpu_bursts_)
        work_ += cpu_burst.work;
    request_ = typical_request(cpu_bursts_, work_);
    find_full_times();
}

// A thread that is woken just after a stall may be taking work that arrived during the stall.
Time BurstJobs::before_stall(Time time) const {
    const std::vector<Interval>& stalls = packed_.activity.stalls;
    const auto next = std::ranges::upper_bound(stalls, time, {}, &Interval::end);
    return next != stalls.begin() && time - std::prev(next)->end <= wake_up_time
               ? std::prev(next)->start
               : time;
}

void BurstJobs::find_full_times() {
    std::priority_queue<Time, std::vector<Time>, std::greater<>> ends;
    for (const CpuBurst& cpu_burst : cpu_bursts_) {
        while (!ends.empty() && ends.top() <= cpu_burst.arrival)
            ends.pop();
        // Only the bursts that end last matter for how long the pool stays full.
        ends.push(cpu_burst.end);
        if (ends.size() > full_pool_)
            ends.pop();
        if (ends.size() < full_pool_)
            continue;
        const Time start = full_pool_ > 1 ? before_stall(cpu_burst.arrival) : cpu_burst.arrival;
        if (full_times_.empty() || start > full_times_.back().end + 100us)
            full_times_.push_back({start, start});
        full_times_.back().end = std::max(full_times_.back().end, ends.top());
    }
}

const Interval* BurstJobs::first_full_time_in(const CpuBurst& cpu_burst) const {
    const auto next = std::ranges::upper_bound(full_times_, cpu_burst.arrival, {}, &Interval::end);
    return next != full_times_.end() && next->start < cpu_burst.end ? &*next : nullptr;
}

Duration::rep BurstJobs::hidden_requests_in(const CpuBurst& cpu_burst) const {
    return first_full_time_in(cpu_burst) == nullptr
               ? 0
               : std::llround(
                     std::clamp(std::round(ratio(cpu_burst.work, request_)) - 1, 0.0, 1e4));
}

// The hidden requests arrive evenly until the time at which the last of them was started.
JobList BurstJobs::spread_evenly(bool at_usual_rate) const {
    const double load_per_thread = ratio(work_, packed_.time.length()) / full_pool_;
    std::vector<Job> jobs;
    for (const CpuBurst& cpu_burst : cpu_bursts_) {
        Job job = job_of(cpu_burst, first_full_time_in(cpu_burst) != nullptr);
        const Duration length = cpu_burst.end - cpu_burst.arrival;
        Duration::rep hidden = hidden_requests_in(cpu_burst);
        if (at_usual_rate) {
            // This allows two standard deviations more than the group's rate gives.
            const double expected = load_per_thread * ratio(length, request_);
            hidden = length - job.work < request_ / 2
                         ? 0
                         : std::min(hidden, static_cast<Duration::rep>(
                                                std::min(expected + 2 * std::sqrt(expected), 1e4)));
        }
        const Duration until_last_start = scaled(length, 1 - ratio(request_, job.work));
        job.work -= hidden * request_;
        jobs.push_back(job);
        for (Duration::rep number = 1; number <= hidden; ++number)
            jobs.push_back(
                {job.arrival + until_last_start / (hidden + 1) * number, request_, job.cpu, true});
    }
    return sorted(std::move(jobs));
}

JobList BurstJobs::likely() const {
    return spread_evenly(true);
}

JobList BurstJobs::even() const {
    return spread_evenly(false);
}

// Returns the CPUs that the group used in the periods that had no stall and followed none.
double BurstJobs::calm_rate() const {
    Duration cpu{};
    Duration time{};
    for (const UsageReading& reading : packed_.activity.readings) {
        if (stalled_.within({reading.start - wake_up_time, reading.end}) == Duration()) {
            cpu += reading.cpu;
            time += reading.end - reading.start;
        }
    }
    return ratio(cpu, time);
}

// The steady load, which is seen in calm periods, goes on during a backlog. All the other hidden
// work arrives when the pool becomes full.
JobList BurstJobs::at_once() const {
    std::vector<Job> jobs;
    std::vector<std::vector<Job>> hidden_by_full_time(full_times_.size());
    for (const CpuBurst& cpu_burst : cpu_bursts_) {
        const Interval* full = first_full_time_in(cpu_burst);
        Job job = job_of(cpu_burst, full != nullptr);
        const Duration::rep hidden = hidden_requests_in(cpu_burst);
        job.work -= hidden * request_;
        job.arrival =
            full != nullptr ? std::min(job.arrival, full->start) : before_stall(job.arrival);
        jobs.push_back(job);
        for (Duration::rep number = 0; number < hidden; ++number)
            hidden_by_full_time[static_cast<std::size_t>(full - full_times_.data())].push_back(
                {full->start, request_, job.cpu, true});
    }
    const double rate = calm_rate();
    for (std::size_t i = 0; i < full_times_.size(); ++i) {
        const Duration interval = rate > 0 ? scaled(request_, 1 / rate) : Duration::max() / 2;
        Duration after_start{};
        for (Job& job : hidden_by_full_time[i]) {
            if (full_times_[i].length() - after_start > interval)
                job.arrival += after_start += interval;
            jobs.push_back(job);
        }
    }
    return sorted(std::move(jobs));
}

double BurstJobs::hidden_share() const {
    Duration hidden{};
    for (const CpuBurst& cpu_burst : cpu_bursts_) {
        if (stalled_.within({cpu_burst.arrival, cpu_burst.end}) > Duration())
            hidden += hidden_requests_in(cpu_burst) * request_;
    }
    return ratio(hidden, work_);
}

} // namespace ts
