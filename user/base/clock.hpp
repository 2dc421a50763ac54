// These functions read the node's clocks.
#pragma once

#include "event.hpp"

namespace ts {

// Returns the kernel's own monotonic clock, which the probes read. The offset of a time namespace
// is removed.
Time now();

// Returns what to add to a Time to get the wall-clock time. It changes when the wall clock is set,
// and when the node resumes from suspend.
Duration unix_offset();

// Returns the CPU time that the calling thread has used.
Duration thread_cpu_time();

} // namespace ts
