#pragma once

#include "output/format.hpp"

namespace ts {

// Returns the writer of `limits --watch`. For one group it prints a bar for each sample. For
// several groups it prints a sparkline for each of the busiest, at the end of each interval.
std::unique_ptr<SampleWriter> make_text_sample_writer(Output& output, const ViewOptions& view,
                                                      bool is_one_group);

} // namespace ts
