// What a cgroup's path tells by itself, in the shapes that kubelets, runtimes and systemd make.
#pragma once

#include <string>

namespace ts {

// Each is empty if the path does not tell.
struct PathFacts {
    std::string pod_uid; // with dashes, unless it is a static pod's
    std::string qos;
    std::string container_id;
    std::string container; // where the path has its name
    std::string runtime;
    std::string task;        // an ECS task, or a Nomad allocation
    std::string outer_id;    // the container that this node runs in
    std::string unit;        // the innermost
    bool is_monitor = false; // a container's conmon
    std::string below; // what follows the last component that told anything, from its slash on
};

PathFacts facts_of_path(std::string_view path);

// A pod's name without what its controller added. A static pod gets the node's name added.
std::string workload_of_pod(std::string_view pod, bool is_static, std::string_view node);

} // namespace ts
