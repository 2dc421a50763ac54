#include "predict/demand/jobs.hpp"

#include "base/units.hpp"

#include <queue>

namespace ts {
namespace {

// Returns, for each burst, how many bursts were in progress when it arrived, including itself.
std::vector<std::uint32_t> concurrency_of(const CpuBursts& cpu_bursts) {
    std::vector<std::uint32_t> concurrency;
    concurrency.reserve(cpu_bursts.size());
    std::priority_queue<Time, std::vector<Time>, std::greater<>> ends;
    for (const CpuBurst& cpu_burst : cpu_bursts) {
        while (!ends.empty() && ends.top() <= cpu_burst.arrival)
            ends.pop();
        ends.push(cpu_burst.end);
        concurrency.push_back(static_cast<std::uint32_t>(ends.size()));
    }
    return concurrency;
}

// Go has spare threads, and runs only GOMAXPROCS of them at once.
std::uint32_t pool_size(const Identity& identity, std::uint32_t busy_threads) {
    std::uint32_t allowed = 0;
    for (const LanguageRuntime& runtime : identity.runtimes) {
        if (runtime.kind != "go" || !runtime.threads)
            return busy_threads;
        allowed += *runtime.threads;
    }
    return allowed > 0 ? std::min(allowed, busy_threads) : busy_threads;
}

// Returns the burst size up to which a quarter of the work is done. Neither many tiny bursts nor a
// few bursts that have joined together can change that size much.
Duration typical_request(const CpuBursts& cpu_bursts, Duration total) {
    std::vector<Duration> sizes(cpu_bursts.size());
    std::ranges::transform(cpu_bursts, sizes.begin(), &CpuBurst::work);
    std::ranges::sort(sizes);
    Duration sum{};
    const auto found =
        std::ranges::find_if(sizes, [&](Duration work) { return (sum += work) >= total / 4; });
    return found != sizes.end() ? *found : Duration();
}

// If a thread is delayed while no other thread is free, it goes from one request to the next
// without sleeping, so one burst hides several requests. This splits off as many requests as are
// likely at the group's rate, plus up to two standard deviations. They arrive evenly until the time
// at which the last one was started.
void add_unseen_arrivals(std::vector<simulator::Job>& jobs, std::size_t index, Time end,
                         Duration request, double load_per_thread) {
    const simulator::Job whole = jobs[index];
    const Duration length = end - whole.arrival;
    const double expected = load_per_thread * ratio(length, request);
    const auto unseen = static_cast<Duration::rep>(std::clamp(
        std::min(std::round(ratio(whole.work, request)) - 1, expected + 2 * std::sqrt(expected)),
        0.0, 1e4));
    if (length - whole.work < request / 2)
        return;
    const Duration until_last_start = scaled(length, 1 - ratio(request, whole.work));
    for (Duration::rep number = 1; number <= unseen; ++number) {
        jobs[index].work -= request;
        jobs.push_back(
            {whole.arrival + until_last_start / (unseen + 1) * number, request, whole.cpu, true});
    }
}

} // namespace

void set_jobs(Demand& demand, CpuBursts cpu_bursts, std::uint32_t busy_threads) {
    std::ranges::stable_sort(cpu_bursts, {}, &CpuBurst::arrival);
    const std::vector<std::uint32_t> concurrency = concurrency_of(cpu_bursts);
    const std::uint32_t pool = std::max(pool_size(demand.identity, busy_threads), 1U);
    demand.max_concurrent = concurrency.empty() ? 0 : std::ranges::max(concurrency);
    demand.threads = std::max(pool, demand.max_concurrent);

    // While every thread is busy, more work may be waiting unseen, which more threads would share.
    demand.jobs.resize(cpu_bursts.size());
    std::vector<bool> seen;
    Time next_full = Time::max();
    Duration divisible_work{};
    for (std::size_t i = cpu_bursts.size(); i-- > 0;) {
        const CpuBurst& cpu_burst = cpu_bursts[i];
        if (concurrency[i] >= pool)
            next_full = cpu_burst.arrival;
        const bool divisible = next_full < cpu_burst.end;
        const bool has_cpu = cpu_burst.cpu < simulator::Job::any_cpu;
        demand.jobs[i] = {cpu_burst.arrival, cpu_burst.work,
                          has_cpu ? static_cast<std::uint16_t>(cpu_burst.cpu)
                                  : simulator::Job::any_cpu,
                          divisible};
        demand.work += cpu_burst.work;
        divisible_work += divisible ? cpu_burst.work : Duration();
        if (has_cpu) {
            seen.resize(std::max<std::size_t>(seen.size(), cpu_burst.cpu + 1));
            seen[cpu_burst.cpu] = true;
        }
    }
    demand.can_divide = divisible_work > Duration();
    if (demand.can_divide) {
        const Duration request = typical_request(cpu_bursts, demand.work);
        const double load = ratio(demand.work, demand.end - demand.start) / pool;
        for (std::size_t i = 0; i < cpu_bursts.size(); ++i) {
            if (demand.jobs[i].divisible)
                add_unseen_arrivals(demand.jobs, i, cpu_bursts[i].end, request, load);
        }
        demand.estimated_arrivals = demand.jobs.size() - cpu_bursts.size();
        std::ranges::stable_sort(demand.jobs, {}, &simulator::Job::arrival);
    }
    for (Cpu cpu = 0; cpu < seen.size(); ++cpu) {
        if (seen[cpu])
            demand.cpus.push_back(cpu);
    }
}

} // namespace ts
