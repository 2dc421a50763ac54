// This turns CPU bursts into jobs for a pool of threads.
#pragma once

#include "predict/demand/extractor.hpp"

namespace ts {

// Sets the demand's jobs, and the members that are derived from them. `busy_threads` is the number
// of threads that did the work.
void set_jobs(Demand& demand, CpuBursts cpu_bursts, std::uint32_t busy_threads);

} // namespace ts
