// A run of the model, analysed as a trace would be.
#pragma once

#include "analysis/summary.hpp"
#include "model/setup.hpp"

namespace ts {

// Each group that had jobs has their `service`. `also` is given the events too.
Summary summarise(const model::Setup& setup, EventSink* also = nullptr);

} // namespace ts
