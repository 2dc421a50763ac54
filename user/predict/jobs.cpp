#include "predict/jobs.hpp"

#include "base/units.hpp"

#include <queue>

namespace ts {
namespace {

// For each episode, how many were under way as it arrived, with itself.
std::vector<std::uint32_t> crowds_of(const Episodes& episodes) {
    std::vector<std::uint32_t> crowds;
    crowds.reserve(episodes.size());
    std::priority_queue<Time, std::vector<Time>, std::greater<>> ends;
    for (const Episode& episode : episodes) {
        while (!ends.empty() && ends.top() <= episode.arrival)
            ends.pop();
        ends.push(episode.end);
        crowds.push_back(static_cast<std::uint32_t>(ends.size()));
    }
    return crowds;
}

// Go has threads to spare, and runs only GOMAXPROCS of them.
std::uint32_t pool_size(const Identity& identity, std::uint32_t busy_threads) {
    std::uint32_t allowed = 0;
    for (const Runtime& runtime : identity.runtimes) {
        if (runtime.kind != "go" || !runtime.threads)
            return busy_threads;
        allowed += *runtime.threads;
    }
    return allowed > 0 ? std::min(allowed, busy_threads) : busy_threads;
}

} // namespace

void set_jobs(Demand& demand, Episodes episodes, std::uint32_t busy_threads) {
    std::ranges::stable_sort(episodes, {}, &Episode::arrival);
    const std::vector<std::uint32_t> crowds = crowds_of(episodes);
    const std::uint32_t pool = std::max(pool_size(demand.identity, busy_threads), 1U);
    demand.at_once = crowds.empty() ? 0 : std::ranges::max(crowds);
    demand.threads = std::max(pool, demand.at_once);

    // While every thread is busy, more work may be waiting unseen, which more threads would share.
    demand.jobs.resize(episodes.size());
    std::vector<bool> seen;
    Time next_full = Time::max();
    Duration crowded{};
    for (std::size_t i = episodes.size(); i-- > 0;) {
        const Episode& episode = episodes[i];
        if (crowds[i] >= pool)
            next_full = episode.arrival;
        const bool divisible = next_full < episode.end;
        const bool placed = episode.cpu < model::Job::any_cpu;
        demand.jobs[i] = {episode.arrival, episode.work,
                          placed ? static_cast<std::uint16_t>(episode.cpu) : model::Job::any_cpu,
                          divisible};
        demand.work += episode.work;
        crowded += divisible ? episode.work : Duration();
        if (placed) {
            seen.resize(std::max<std::size_t>(seen.size(), episode.cpu + 1));
            seen[episode.cpu] = true;
        }
    }
    demand.crowded_share = ratio(crowded, demand.work);
    for (Cpu cpu = 0; cpu < seen.size(); ++cpu) {
        if (seen[cpu])
            demand.cpus.push_back(cpu);
    }
}

} // namespace ts
