// A Workload holds what is known about one container of a workload, over all of its replicas. It is
// the same for Prometheus and for traces.
#pragma once

#include "advice/recommendation.hpp"
#include "domain/k8s_resources.hpp"
#include "sizing/startup.hpp"

namespace ts::rightsize {

// An Estimate says what one limit would do to the worst replica at its worst time.
struct Estimate {
    Limit limit;
    double stalled_share = 0;
    Bounds<double> range = {};
    std::optional<std::uint32_t> threads = {};
};

// This is the most that a replica was measured to stall under today's limit.
struct WorstStalls {
    double share = 0;
    std::string replica;
    WallTime start; // This is the start of the hour or of the trace.
};

// An Autoscaler is a HorizontalPodAutoscaler whose target is a share of the CPU request.
struct Autoscaler {
    std::string name;
    double utilization = 0;
    bool is_for_container = false; // If this is false, it adds up the pod's containers.
};

// An Owner is the Kubernetes object whose pod template has the container.
struct Owner {
    std::string kind;          // An example is "Deployment". It is empty if the kind is unknown.
    bool is_ambiguous = false; // Objects of two kinds have this name.
    bool is_template_known = false;
    bool is_init_container = false;
    bool lacks_container = false; // Something adds the container to the pods, such as a mesh.
    bool is_overridden = false;   // The pods have other settings than the template gives them.
    bool has_pod_limit = false;
    bool is_autoscaler_known = false; // If this is false, there may be one.
    std::optional<Autoscaler> autoscaler = {};
    std::optional<std::int64_t> pod_request = {}; // This is the sum for its containers.
};

struct Workload {
    std::string name;
    Identity identity; // This is one of the replicas.
    int cgroup_version = 2;
    Limit limit;
    bool has_other_limits = false; // Some replicas have another limit.
    std::optional<Range> request;  // It is in millicores, and is empty if it is unknown.
    std::uint32_t replicas = 0;    // This many are running.
    Owner owner;

    Duration covered{};       // There is data for this much time.
    Duration observed{};      // This is the sum over the replicas.
    bool is_complete = true;  // If this is false, stalls and usage may be missing.
    double mean_cores = 0;    // This is for one replica.
    double busiest_cores = 0; // This is the mean of the busiest replica in its busiest hour.
    std::optional<double> peak_cores;
    std::optional<WorstStalls> worst;
    double stalled_with_other_limits = 0; // Only traces have this, as a share of the time.
    std::optional<sizing::Startup> startup;
    bool hides_demand = false;
    bool hid_demand_earlier = false;    // Another limit hid it, so the busiest time is not known.
    bool is_stalled_from_above = false; // It has no limit, but its pod or its slice has one.

    // This is what `report` would recommend: `keep` unless the workload is in trouble.
    Fix fix = Fix::keep;
    bool is_checked = false;
    // This is the smallest limit that meets the goal, and the one that does not slow the start-up.
    std::optional<Estimate> smallest;
    std::optional<Estimate> for_startup;

    [[nodiscard]] bool is_in_kubernetes() const { return !identity.label("pod").empty(); }
    [[nodiscard]] bool is_guaranteed() const { return identity.label("qos") == "Guaranteed"; }
    [[nodiscard]] bool has_rough_request() const {
        return request && request->min != request->max && !is_guaranteed();
    }
};

// Returns the limit in millicores, or nothing if there is no limit.
std::optional<std::int64_t> millicores_in(const Limit& limit);

// Returns the language runtime whose threads follow the limit, or null.
const LanguageRuntime* following_runtime(const Identity& identity);

// Returns the CPU request that a person would most likely have written, if it is known.
std::optional<std::int64_t> likely_request(const Workload& workload);

} // namespace ts::rightsize
