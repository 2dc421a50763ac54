#include "simulator/arrivals.hpp"

#include <cmath>
#include <random>

namespace ts::simulator {

std::vector<Job> generate_jobs(const Workload& workload, Time start, Time end, Duration drift) {
    const double gap = 1e9 * workload.batch_size / workload.rate;
    const auto span = static_cast<double>((end - start).count());
    const double even_gap = gap + static_cast<double>(drift.count()) / std::ceil(span / gap);
    // The C++ standard fixes the output of the engine, but not the output of the distributions.
    std::mt19937_64 random(workload.seed);
    const auto exponential = [&] {
        return -std::log1p(-static_cast<double>(random() >> 11U) * 0x1p-53);
    };

    std::vector<Job> jobs;
    for (double offset = 0; offset < span;) {
        jobs.insert(jobs.end(), workload.batch_size,
                    {start + Duration(std::llround(offset)), workload.work});
        offset += workload.arrivals == Arrivals::even ? even_gap : gap * exponential();
    }
    return jobs;
}

} // namespace ts::simulator
