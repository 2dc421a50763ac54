// This turns requests into jobs, with their true arrivals, their CPU time and their pauses.
#pragma once

#include "predict/model/closed_loop.hpp"
#include "predict/model/jobs.hpp"
#include "predict/model/request_costs.hpp"

namespace ts {

class RequestJobs {
public:
    // `packed` must outlive this object.
    RequestJobs(const Packed& packed, Duration tick);

    // Returns the share of the CPU time that no request can have used.
    [[nodiscard]] double background_share() const;
    // The assumption says when in each period the background work came.
    [[nodiscard]] JobList jobs(Assumption assumption, std::uint32_t pool) const;

private:
    void add_background(JobList& list, Assumption assumption, std::uint32_t pool) const;

    const Activity& activity_;
    RequestCosts costs_;
    std::optional<ClosedLoop> closed_loop_;
};

} // namespace ts
