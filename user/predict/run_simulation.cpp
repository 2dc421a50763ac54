#include "predict/run_simulation.hpp"

#include "analysis/detect/analyzer.hpp"
#include "base/event_fan_out.hpp"
#include "simulator/simulation.hpp"

namespace ts {

Summary summarise(const model::Setup& setup, EventSink* also, Aggregator* instead) {
    Aggregator plain;
    Aggregator& aggregator = instead != nullptr ? *instead : plain;
    Analyzer analyzer(aggregator);
    Tee both({&analyzer, also});
    std::map<GroupId, Service> services;
    for (const model::Tenant& tenant : setup.tenants) {
        if (tenant.threads > 0)
            services[tenant.id] = {};
    }
    model::simulate(
        setup, also != nullptr ? static_cast<EventSink&>(both) : analyzer,
        [&](const model::Served& job) {
            Service& service = services[job.group];
            service.latency.add(static_cast<std::uint64_t>((job.latency + job.left).count()));
            service.delay.add(static_cast<std::uint64_t>((job.latency - job.done).count()));
            service.unfinished += job.left > Duration() ? 1 : 0;
            service.backlog += job.left;
        });
    Summary summary = aggregator.take_total();
    for (GroupSummary& group : summary.groups) {
        if (const auto found = services.find(group.info.id); found != services.end())
            group.service = std::move(found->second);
    }
    return summary;
}

} // namespace ts
