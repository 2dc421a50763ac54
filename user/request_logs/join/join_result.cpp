#include "request_logs/join/join_result.hpp"

#include <algorithm>

namespace ts::request_logs {

void JoinResult::merge(const JoinResult& other) {
    times.insert(times.end(), other.times.begin(), other.times.end());
    origins.resize(other.origins.size());
    for (std::size_t id = 0; id < origins.size(); ++id) {
        origins[id].during_trace += other.origins[id].during_trace;
        origins[id].joined += other.origins[id].joined;
        origins[id].by_selection |= other.origins[id].by_selection;
    }
    had_groups |= other.had_groups;
    trace_pods.insert(other.trace_pods.begin(), other.trace_pods.end());
    most_unrelated = std::max(most_unrelated, other.most_unrelated);
    if (!clock)
        clock = other.clock;
    if (!comparison)
        comparison = other.comparison;
    only_in_trace.insert(other.only_in_trace.begin(), other.only_in_trace.end());
}

} // namespace ts::request_logs
