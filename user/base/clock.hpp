// The node's clocks.
#pragma once

#include "event.hpp"

namespace ts {

// The kernel's own monotonic clock, which the probes read, even from inside a time namespace.
Time now();

// What to add to a Time to get the wall clock. It changes when that is stepped, or on resume.
Duration unix_offset();

} // namespace ts
