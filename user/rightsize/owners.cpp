#include "rightsize/owners.hpp"

#include "domain/pod_owner.hpp"

namespace ts::rightsize {
namespace {

// Objects of two kinds can have the same name.
const PodTemplate* template_of(const Workload& workload, const ObjectName& name,
                               const ClusterObjects& objects) {
    const auto [first, last] = objects.templates.equal_range(name);
    const auto best = std::max_element(first, last, [&](const auto& one, const auto& other) {
        const auto fit = [&](const PodTemplate& candidate) {
            return std::pair(candidate.kind == workload.owner.kind,
                             candidate.containers.contains(workload.identity.label("container")));
        };
        return fit(one.second) < fit(other.second);
    });
    return best != last ? &best->second : nullptr;
}

// A LimitRange, the VPA or a resize can give the pods another CPU request than their template has.
void use_template(Workload& workload, const PodTemplate& pods) {
    Owner& owner = workload.owner;
    owner.kind = pods.kind;
    owner.has_pod_limit |= pods.has_pod_limit;
    owner.pod_request = 0;
    for (const auto& [name, container] : pods.containers)
        *owner.pod_request += container.keeps_running ? container.request.value_or(0) : 0;
    const auto found = pods.containers.find(workload.identity.label("container"));
    owner.lacks_container = found == pods.containers.end();
    if (owner.lacks_container)
        return;
    owner.is_init_container = found->second.is_init;
    const std::int64_t request = found->second.request.value_or(0);
    if (const std::optional<Range> seen = workload.request;
        !seen || (seen->min <= request && request <= seen->max))
        workload.request = {request, request};
}

} // namespace

void add_owner(Workload& workload, const ClusterObjects& objects) {
    if (!workload.is_in_kubernetes())
        return;
    const Identity& identity = workload.identity;
    const std::string_view container = identity.label("container");
    const ObjectName name(identity.label("namespace"), identity.label("workload"));
    Owner& owner = workload.owner;
    owner.kind = objects.daemon_sets.contains(name) ? "DaemonSet" : owner_kind_of(identity);
    if (const PodTemplate* pods = template_of(workload, name, objects))
        use_template(workload, *pods);

    if (const auto pod =
            objects.pod_requests.find({name.first, std::string(identity.label("pod"))});
        pod != objects.pod_requests.end()) {
        owner.pod_request = 0;
        for (const auto& [one, request] : pod->second) {
            *owner.pod_request += request;
            if (one == container)
                workload.request = {request, request};
        }
    }
    if (const auto found = objects.autoscalers.find(name); found != objects.autoscalers.end()) {
        for (const auto& [autoscaler, target] : found->second) {
            if ((target.empty() || target == container) &&
                (!owner.autoscaler || autoscaler.utilization <= owner.autoscaler->utilization))
                owner.autoscaler = autoscaler;
        }
    }
}

} // namespace ts::rightsize
