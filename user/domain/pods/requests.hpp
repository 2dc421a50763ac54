// Works out which CPU requests would give the weights of a pod and its containers.
#pragma once

#include "domain/cpu_stat.hpp"
#include "domain/k8s_resources.hpp"

namespace ts {

// A PodCgroups holds the cgroups that have one pod's UID. With mismatched cgroup drivers, the
// containers are not below the pod's own cgroup.
struct PodCgroups {
    const CgroupReading* own = nullptr; // This is null if the pod has no cgroup of its own.
    std::vector<const CgroupReading*> containers;
};

// Returns the CPU requests that would give a cgroup's weight. There are two ranges if the container
// runtime's formula is unknown, and none if the weight implies no CPU request. `pod` is null for a
// cgroup outside any pod.
std::vector<Range> infer_requests(const CgroupReading& cgroup, const PodCgroups* pod,
                                  int cgroup_version);

// Returns the CPU requests that the whole pod can have.
Range request_of_pod(const PodCgroups& pod, int cgroup_version);

// The label `cpu_request` of a container holds a range, as in `231m-256m`, or one value.
Label request_label(const Range& request);
std::optional<Range> request_in(const Identity& identity);

} // namespace ts
