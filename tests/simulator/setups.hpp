// Builds setups for the simulator, either from a test's values or at random from a seed.
#pragma once

#include "simulator/arrivals.hpp"
#include "support.hpp"

#include <random>

namespace ts::simulator {

inline Setup make_setup(Cpu cpus, Duration length, Duration tick = 4ms) {
    Setup setup;
    setup.host = {"node", "model", KernelModel::classic, 2, cpus, 5ms, tick, {}, {}};
    setup.start = at(1s);
    setup.end = setup.start + length;
    return setup;
}

inline GroupSetup make_group_setup(GroupId id, const std::string& path, Limit limit,
                                   std::span<const Job> jobs = {}, std::uint32_t threads = 0) {
    return {id, {path, path.substr(1)}, limit, {}, at(1s), {}, jobs, threads};
}

// A RandomSetup has a random node, random limits and a random load, from idle to overloaded.
class RandomSetup {
public:
    explicit RandomSetup(unsigned seed) : random_(seed) {
        setup = make_setup(pick(1, 12), 3s, std::array{0ms, 1ms, 4ms, 10ms}[pick(0, 3)]);
        setup.host.model = static_cast<KernelModel>(pick(0, 2));
        setup.host.slice = pick(1, 10) * 1ms;
        setup.tick_phase = at(pick(0, 9999) * 1us);
        const bool in_a_pod = pick(0, 1) == 1;
        if (in_a_pod)
            setup.groups.push_back(make_group_setup(1, "/pod", limit()));
        for (GroupId id = 2; id <= (in_a_pod ? 3 : 2); ++id) {
            const Workload workload{static_cast<double>(pick(5, 300)), pick(100, 30'000) * 1us,
                                    pick(1, 16), static_cast<Arrivals>(pick(0, 1)), seed + id};
            jobs_[id - 2] = generate_jobs(workload, setup.start, setup.end, {});
            setup.groups.push_back(make_group_setup(id, "/pod/" + std::to_string(id), limit(),
                                                    jobs_[id - 2], pick(1, 20)));
            setup.groups.back().refill_phase += pick(0, 99'999) * 1us;
            setup.groups.back().parent = in_a_pod ? std::optional<std::size_t>(0) : std::nullopt;
        }
    }

    std::uint32_t pick(std::uint32_t min, std::uint32_t max) {
        return min + static_cast<std::uint32_t>(random_() % (max - min + 1));
    }

    Setup setup;

private:
    Limit limit() {
        const Duration quota = pick(1, 300) * 1ms;
        return {quota, pick(5, 200) * 1ms, quota * pick(0, 2) / 2};
    }

    std::mt19937 random_;
    std::array<std::vector<Job>, 2> jobs_;
};

} // namespace ts::simulator
