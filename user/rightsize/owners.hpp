// Adds to each workload what only the API server knows: the kind of its owner, its exact CPU
// request and its autoscaler.
#pragma once

#include "rightsize/workload.hpp"

#include <set>

namespace ts::rightsize {

using ObjectName = std::pair<std::string, std::string>; // These are the namespace and the name.

struct PodTemplate {
    struct Container {
        std::optional<std::int64_t> request;
        std::optional<std::int64_t> limit;
        bool is_init = false;
        bool keeps_running = true;
    };

    std::string kind;
    std::map<std::string, Container, std::less<>> containers = {};
    bool has_pod_limit = false;
};

struct ClusterObjects {
    struct ScaleTarget {
        Autoscaler autoscaler;
        std::string container; // This is empty if the target is for the whole pod.
    };

    std::multimap<ObjectName, PodTemplate> templates;
    // The key names the object that is scaled.
    std::map<ObjectName, std::vector<ScaleTarget>> autoscalers;
    // These two are from kube-state-metrics. The first has the containers of each running pod.
    std::map<ObjectName, std::map<std::string, std::int64_t, std::less<>>> pod_requests;
    std::set<ObjectName> daemon_sets;
};

// Adds the objects in the output of `kubectl get -o json`. Throws a usage Error for any other file.
void read_objects(const std::string& path, ClusterObjects& objects);

void add_owner(Workload& workload, const ClusterObjects& objects);

} // namespace ts::rightsize
