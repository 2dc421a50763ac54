// A SimulatedTrace is a simulated run that stands in for a trace. tests/commands and scripts/bench
// compare predictions with real kernels.
#pragma once

#include "advice/recommendation.hpp"
#include "base/units.hpp"
#include "predict/demand/extractor.hpp"
#include "predict/goal.hpp"
#include "predict/run_simulation.hpp"
#include "simulator/setups.hpp"

namespace ts {

// Returns a batch of four 30 ms requests every half second. Each batch starts 10 ms into a period.
inline std::vector<simulator::Job> batches() {
    return simulator::generate_jobs({8, 30ms, 4}, at(1010ms), at(5s), {});
}

inline simulator::Setup app_with_limit(Limit limit, std::span<const simulator::Job> jobs,
                                       bool switches = true, Duration length = 4s) {
    simulator::Setup setup = simulator::make_setup(8, length);
    setup.host.switches = switches;
    setup.groups = {simulator::make_group_setup(2, "/app", limit, jobs, 8)};
    return setup;
}

// Returns a Guaranteed pod with an application and a sidecar.
inline simulator::Setup pod(std::span<const simulator::Job> jobs,
                            std::span<const simulator::Job> sidecars, Duration pod_quota = 70ms) {
    using simulator::make_group_setup;
    simulator::Setup setup = simulator::make_setup(8, 4s);
    setup.host.switches = true;
    setup.groups = {make_group_setup(1, "/pod", {pod_quota, 100ms, {}}),
                    make_group_setup(2, "/pod/app", {50ms, 100ms, {}}, jobs, 4),
                    make_group_setup(3, "/pod/proxy", {20ms, 100ms, {}}, sidecars, 1)};
    for (simulator::GroupSetup& one : setup.groups) {
        one.identity.labels = {{"pod_uid", "u-1"},
                               {"qos", "Guaranteed"},
                               {"namespace", "shop"},
                               {"pod", "web-5d8f7c9b4-x2k9q"},
                               {"workload", "web"}};
        if (one.id > 1) {
            one.identity.labels.push_back({"container_id", one.identity.path.substr(5)});
            one.identity.labels.push_back({"container", one.identity.path.substr(5)});
            one.parent = 0;
        }
    }
    return setup;
}

struct SimulatedTrace {
    explicit SimulatedTrace(const simulator::Setup& setup, std::size_t budget = budget_for_search)
        : extractor(budget), summary(run_simulation(setup, &extractor)) {}

    [[nodiscard]] const GroupSummary& group(GroupId id = 2) const {
        return *std::ranges::find_if(summary.groups, [&](auto& one) { return one.info.id == id; });
    }
    Demand demand(GroupId id = 2) { return extractor.demand_around(id).groups.at(id); }
    Predictor predictor(GroupId id = 2) {
        return {extractor.demand_around(id), summary, group(id)};
    }
    Assessment assessment(const Goal& goal = Goal()) {
        return assess(predictor(), summary, goal, true);
    }

    DemandExtractor extractor;
    Summary summary;
};

} // namespace ts
