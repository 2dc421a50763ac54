// This turns each period into a step of a program that goes on only when the step is done. Without
// its stalls, the program would do the same work with the same number of threads, only sooner.
#pragma once

#include "predict/model/jobs.hpp"
#include "predict/model/packing.hpp"

namespace ts {

// `pacing` is one of the two kinds of steps. `pool` is the number of threads that can work at once.
// Assumption::at_once takes all of a period's work to be done before its first stall.
JobList step_jobs(const Packed& packed, simulator::Pacing pacing, std::uint32_t pool,
                  Assumption assumption = Assumption::likely);

} // namespace ts
