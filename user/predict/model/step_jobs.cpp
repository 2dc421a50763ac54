#include "predict/model/step_jobs.hpp"

#include "base/units.hpp"

namespace ts {

using namespace std::chrono_literals;

JobList step_jobs(const Packed& packed, simulator::Pacing pacing, std::uint32_t pool,
                  Assumption assumption) {
    const IntervalSum frozen(packed.activity.freezes);
    const IntervalSum stalled(packed.activity.stalls);
    JobList list{{}, pacing};
    for (const UsageReading& reading : packed.activity.readings) {
        // While only some threads are throttled, the program moves at about half its speed.
        const Interval time{reading.start, reading.end};
        const Duration free = stalled.outside(time);
        const Duration running = std::max<Duration>(
            assumption == Assumption::at_once ? free : (free + frozen.outside(time)) / 2, 1ms);
        const Duration piece = std::max(running, reading.cpu / pool);
        const bool fills_pool = ratio(reading.cpu, running) > pool - 0.5;
        Duration left = std::max<Duration>(reading.cpu, 1ns);
        for (; left > Duration(); left -= piece)
            list.jobs.push_back({reading.start,
                                 std::min(left, piece),
                                 simulator::Job::any_cpu,
                                 fills_pool,
                                 {},
                                 simulator::to_short_duration(running)});
    }
    return list;
}

} // namespace ts
