// The title and the labels of each histogram, for every output that draws one.
#pragma once

#include "analysis/summary/summary.hpp"
#include "output/common/view_options.hpp"

#include <functional>

namespace ts {

// These are the choices of --hist, in the order of HistogramKind.
const std::vector<std::string>& histogram_names();

struct LabelledHistogram {
    std::string title;
    const Buckets* buckets;
    std::function<std::string(std::size_t bucket)> label;
};

LabelledHistogram labelled_histogram(HistogramKind kind, const GroupSummary& group);

} // namespace ts
