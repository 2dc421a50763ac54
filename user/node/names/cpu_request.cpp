#include "node/names/cpu_request.hpp"

#include "domain/pods/requests.hpp"
#include "node/cgroup/cgroup_files.hpp"
#include "node/names/cgroup_path_parser.hpp"

namespace ts {

// The weights of the pod and of its other containers show which formula the runtime used.
std::optional<Range> read_request(const Identity& container, const CpuMount& mount,
                                  NameResolver& resolver) {
    const std::string pod_path = parse_cgroup_path(container.path).pod_path;
    if (pod_path.empty() || container.label("container_id").empty() ||
        container.label("pod_uid").empty())
        return std::nullopt;
    if (container.label("qos") == "BestEffort")
        return Range{};
    std::vector<CgroupReading> cgroups;
    walk_cgroups(mount, pod_path, [&](const Cgroup& cgroup, const Fd& folder) {
        cgroups.push_back({cgroup.id, resolver.resolve(cgroup.path).identity,
                           read_quota(folder, mount.version).value_or(Limit()),
                           read_weight(folder, mount.version)});
        return cgroup.path == pod_path;
    });
    PodCgroups pod;
    const CgroupReading* own = nullptr;
    for (const CgroupReading& cgroup : cgroups) {
        if (cgroup.identity.path == pod_path)
            pod.own = &cgroup;
        else
            pod.containers.push_back(&cgroup);
        own = cgroup.identity.path == container.path ? &cgroup : own;
    }
    const std::vector<Range> requests =
        own != nullptr ? infer_requests(*own, &pod, mount.version) : std::vector<Range>();
    return requests.empty() ? std::nullopt
                            : std::optional(span_of(requests.front(), requests.back()));
}

} // namespace ts
