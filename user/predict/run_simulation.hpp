// A run of the model, analysed as a trace would be.
#pragma once

#include "analysis/summary/aggregator.hpp"
#include "simulator/setup.hpp"

namespace ts {

// Each group that had jobs has their `service`. `also` is given the events too, and `instead`
// adds them up in place of a plain aggregator.
Summary run_simulation(const simulator::Setup& setup, EventSink* also = nullptr,
                       Aggregator* instead = nullptr);

} // namespace ts
