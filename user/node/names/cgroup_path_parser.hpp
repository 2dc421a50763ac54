// Parses the cgroup paths that the kubelet, container runtimes and systemd create.
#pragma once

#include <string>

namespace ts {

// A CgroupPathInfo holds what a path alone shows. A field is empty if the path does not contain it.
struct CgroupPathInfo {
    std::string pod_uid; // The UID has dashes, except for a static pod.
    std::string qos;
    std::string container_id;
    std::string container; // Only some paths contain the container's name.
    std::string runtime;
    std::string task;               // This is the id of an ECS task or a Nomad allocation.
    std::string outer_container_id; // This is the id of the container that the node itself runs in.
    std::string unit;               // This is the innermost systemd unit.
    bool is_conmon = false;         // The cgroup belongs to a container's conmon process.
    // This is the rest of the path after the last recognised component. It starts with a slash.
    std::string subpath;
};

CgroupPathInfo parse_cgroup_path(std::string_view path);

// Returns a pod's name without the suffix that its controller added. For a static pod, that suffix
// is the node's name.
std::string workload_of_pod(std::string_view pod, bool is_static, std::string_view node);

} // namespace ts
