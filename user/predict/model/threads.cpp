#include "predict/model/threads.hpp"

#include "base/units.hpp"

namespace ts {
namespace {

constexpr std::uint32_t max_pool = 4096;

// Returns the number of threads that did a good part of the work, compared with the busiest one.
std::uint32_t busy_threads(const Attribution& attribution) {
    constexpr double min_share_of_busiest = 0.15;
    Duration busiest{};
    for (const auto& entry : attribution.threads.entries())
        busiest = std::max(busiest, entry.totals.cpu);
    return static_cast<std::uint32_t>(
        std::ranges::count_if(attribution.threads.entries(), [&](const auto& entry) {
            return ratio(entry.totals.cpu, busiest) >= min_share_of_busiest;
        }));
}

} // namespace

Concurrency concurrency_of(const Activity& activity) {
    std::vector<std::pair<Time, int>> changes;
    changes.reserve(2 * activity.cpu_bursts.size());
    for (const CpuBurst& cpu_burst : activity.cpu_bursts) {
        changes.emplace_back(cpu_burst.arrival, 1);
        changes.emplace_back(cpu_burst.end, -1);
    }
    std::ranges::sort(changes);

    const IntervalSum frozen(activity.freezes);
    std::vector<double> work_at(1);
    double total = 0;
    std::size_t level = 0;
    for (std::size_t i = 0; i + 1 < changes.size(); ++i) {
        level = changes[i].second > 0 ? level + 1 : std::max<std::size_t>(level, 1) - 1;
        work_at.resize(std::max(work_at.size(), level + 1));
        const Duration time = frozen.outside({changes[i].first, changes[i + 1].first});
        const double work = static_cast<double>(level) * static_cast<double>(time.count());
        work_at[level] += work;
        total += work;
    }
    Concurrency concurrency{static_cast<std::uint32_t>(work_at.size() - 1), 0};
    for (double below = 0; concurrency.usual_max < concurrency.max && below < 0.9 * total;)
        below += work_at[++concurrency.usual_max];
    return concurrency;
}

// The kernel adds a running thread's CPU time at each tick, so a period can get a tick too much.
double speed_with_helpers(const Activity& activity, std::uint32_t pool, Duration tick) {
    constexpr double min_speed = 1.05;
    // Helpers work only for moments, so their speed does not last for a whole period.
    constexpr double max_speed = 1.25;
    const IntervalSum frozen(activity.freezes);
    double speed = 1;
    for (const UsageReading& reading : activity.readings) {
        const Duration time = frozen.outside({reading.start, reading.end}) + tick;
        speed = std::max(speed, ratio(reading.cpu / pool, time));
    }
    return speed < min_speed ? 1 : std::min(speed, max_speed);
}

const LanguageRuntime* main_runtime(const Identity& identity, const Attribution& threads) {
    constexpr double min_share = 0.7;
    for (const LanguageRuntime& runtime : identity.runtimes) {
        // A server's worker processes have its name, and only the first of them is listed.
        std::vector<std::uint32_t> processes{runtime.pid};
        for (const auto& entry : threads.threads.entries()) {
            if (entry.thread->comm == runtime.comm)
                processes.push_back(entry.thread->pid);
        }
        Duration cpu{};
        for (const auto& entry : threads.threads.entries()) {
            if (std::ranges::count(processes, entry.thread->pid) > 0)
                cpu += entry.totals.cpu;
        }
        if (runtime.kind != "unknown" && ratio(cpu, threads.total.cpu) >= min_share)
            return &runtime;
    }
    return nullptr;
}

std::uint32_t pool_size(const Demand& demand, const Attribution* threads) {
    const Concurrency concurrency = concurrency_of(demand.activity);
    if (threads == nullptr || threads->total.cpu == Duration())
        return std::clamp(concurrency.max, 1U, max_pool);
    // From grants, a thread that moves to another CPU can look like two threads for a moment.
    const std::uint32_t busy = busy_threads(*threads);
    const bool is_one_thread =
        busy == 1 && std::ranges::any_of(threads->threads.entries(), [&](const auto& entry) {
            return entry.thread->tid != 0 && ratio(entry.totals.cpu, threads->total.cpu) >= 0.8;
        });
    std::uint32_t pool = is_one_thread ? 1 : std::max(busy, concurrency.usual_max);
    // Go has spare threads, and runs only GOMAXPROCS of them at once.
    if (const LanguageRuntime* runtime = main_runtime(demand.identity, *threads);
        runtime != nullptr && runtime->kind == "go" && runtime->threads)
        pool = std::min(pool, *runtime->threads);
    return std::clamp(pool, 1U, max_pool);
}

} // namespace ts
