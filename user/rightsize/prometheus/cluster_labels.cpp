#include "rightsize/prometheus/cluster_labels.hpp"

#include "base/format.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace ts::rightsize {

const Label* ClusterLabels::conflict_with(const prometheus::Series& series) const {
    const auto found = std::ranges::find_if(labels_, [&](const Label& known) {
        return !series.label(known.key).empty() && series.label(known.key) != known.value;
    });
    return found != labels_.end() ? &*found : nullptr;
}

bool ClusterLabels::includes(const prometheus::Series& series) const {
    return conflict_with(series) == nullptr;
}

void ClusterLabels::add(const prometheus::Series& series) {
    if (const Label* known = conflict_with(series))
        throw Error(ExitStatus::usage,
                    format("the metrics are from several clusters, such as {} and {}",
                           quote(known->value), quote(series.label(known->key))),
                    format("Choose one with --match {}={}.", printable(known->key),
                           printable(known->value)));
    for (const Label& label : series.labels) {
        if (lower_case(label.key).find("cluster") != std::string::npos &&
            std::ranges::count(labels_, label) == 0)
            labels_.push_back(label);
    }
}

} // namespace ts::rightsize
