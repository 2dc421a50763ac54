#pragma once

#include "event.hpp"

namespace ts {

constexpr unsigned default_stack_rate = 99;
constexpr unsigned max_stack_rate = 1000;

// Returns the time between two samples, within 3% of what the rate asks for. Work that repeats with
// the tick, with a period or with each second is then sampled evenly at all its phases. At exactly
// 100 Hz, for example, every period would be sampled at the same ten moments.
Duration choose_sample_interval(unsigned rate, Duration tick);

} // namespace ts
