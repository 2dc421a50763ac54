// From episodes to jobs for a pool of threads.
#pragma once

#include "predict/demand/extractor.hpp"

namespace ts {

// `busy_threads` did the work. Sets the demand's jobs, and all that follows from them.
void set_jobs(Demand& demand, CpuBursts cpu_bursts, std::uint32_t busy_threads);

} // namespace ts
