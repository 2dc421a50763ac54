#include "predict/run_simulation.hpp"

#include "analysis/detect/analyzer.hpp"
#include "analysis/detect/listener_fan_out.hpp"
#include "analysis/summary/aggregator.hpp"
#include "base/event_fan_out.hpp"
#include "simulator/simulation.hpp"

namespace ts {

Summary run_simulation(const simulator::Setup& setup, EventSink* extra_sink,
                       Listener* extra_listener) {
    Aggregator aggregator;
    ListenerFanOut listeners{&aggregator, extra_listener};
    Analyzer analyzer(listeners.simplest());
    EventFanOut both({&analyzer, extra_sink});
    std::map<GroupId, LatencyStats> latency_by_group;
    for (const simulator::GroupSetup& group_setup : setup.groups) {
        if (group_setup.threads > 0)
            latency_by_group[group_setup.id] = {};
    }
    simulator::simulate(
        setup, extra_sink != nullptr ? static_cast<EventSink&>(both) : analyzer,
        [&](const simulator::JobResult& job) {
            LatencyStats& latency_stats = latency_by_group[job.group];
            latency_stats.latency.add(static_cast<std::uint64_t>((job.latency + job.left).count()));
            latency_stats.delay.add(static_cast<std::uint64_t>((job.latency - job.done).count()));
            latency_stats.unfinished += job.left > Duration() ? 1 : 0;
            latency_stats.backlog += job.left;
        });
    Summary summary = aggregator.take_total();
    for (GroupSummary& group : summary.groups) {
        if (const auto found = latency_by_group.find(group.info.id);
            found != latency_by_group.end())
            group.latency_stats = std::move(found->second);
    }
    return summary;
}

} // namespace ts
