// Writes a trace of one hour of 200 simulated groups. Unlike copies of a recording, it never
// repeats, so it does not flatter the compression of the HTML report.
#include "app/trace_recorder.hpp"
#include "simulator/arrivals.hpp"
#include "simulator/simulation.hpp"

#include <cstdio>
#include <exception>
#include <string>
#include <vector>

namespace ts::simulator {
namespace {

using namespace std::chrono_literals;

constexpr GroupId groups = 200;

void write_trace(const char* path) {
    Setup setup;
    setup.host = {"node", "model", KernelModel::classic, 2, 16, 5ms, 4ms, {}, {}};
    setup.start = setup.tick_phase = Time(1h);
    setup.end = setup.start + 1h;
    std::vector<std::vector<Job>> jobs(groups);
    for (GroupId id = 1; id <= groups; ++id) {
        // These are the limits and the loads of the recording in page.py.
        const auto number = static_cast<int>(id);
        const Workload load{4, (2 + number % 7) * 1ms, 4, Arrivals::poisson, id};
        jobs[id - 1] = generate_jobs(load, setup.start, setup.end, {});
        const std::string name = "service-" + std::to_string(id);
        setup.groups.push_back({.id = id,
                                .identity = {"/" + name, name},
                                .limit = {(10 + number % 5 * 5) * 1ms, 100ms, {}},
                                .refill_phase = setup.start + number * 499us,
                                .jobs = jobs[id - 1],
                                .threads = 4});
    }
    TraceRecorder recorder(path, true, true);
    simulate(setup, recorder, [](const JobResult& /*job*/) {});
    recorder.finish();
}

} // namespace
} // namespace ts::simulator

int main(int argc, char** argv) try {
    if (argc != 2) {
        std::fputs("Usage: simulated_node TRACE\n", stderr);
        return 2;
    }
    ts::simulator::write_trace(argv[1]);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "simulated_node: %s\n", error.what());
    return 1;
}
