// This turns CPU bursts into jobs for a pool of threads, for a trace that has no requests.
//
// While every thread of the pool is busy or throttled, new work waits in a queue where the trace
// cannot see it. A thread then goes from one request to the next without sleeping, so one burst
// hides several requests.
#pragma once

#include "predict/model/jobs.hpp"
#include "predict/model/packing.hpp"

namespace ts {

class BurstJobs {
public:
    // The pool counts as full when `full_pool` bursts are in progress. `packed` must outlive this.
    BurstJobs(const Packed& packed, std::uint32_t full_pool);

    [[nodiscard]] JobList likely() const;
    [[nodiscard]] JobList even() const;
    [[nodiscard]] JobList at_once() const;

    // Returns the share of the work that was done while the pool was full and the group stalled.
    [[nodiscard]] double hidden_share() const;

private:
    void find_full_times();
    [[nodiscard]] const Interval* first_full_time_in(const CpuBurst& cpu_burst) const;
    [[nodiscard]] Duration::rep hidden_requests_in(const CpuBurst& cpu_burst) const;
    [[nodiscard]] JobList spread_evenly(bool at_usual_rate) const;
    [[nodiscard]] Time before_stall(Time time) const;
    [[nodiscard]] double calm_rate() const;

    const Packed& packed_;
    const CpuBursts& cpu_bursts_;
    std::uint32_t full_pool_;
    IntervalSum stalled_;
    Duration work_{};
    Duration request_{}; // This is the CPU time of a typical request.
    std::vector<Interval> full_times_;
};

} // namespace ts
