#include "rightsize/owners.hpp"

#include "base/text.hpp"
#include "domain/pods/owner.hpp"

namespace ts::rightsize {
namespace {

// These are usually added to a pod when it is made, except that a mesh's gateway has only its
// proxy.
constexpr std::string_view injected_containers =
    "istio-proxy istio-init istio-validation linkerd-proxy linkerd-init consul-dataplane "
    "kuma-sidecar daprd vault-agent vault-agent-init otc-container";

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
    owner.is_template_known = owner.is_autoscaler_known = true;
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
    const std::optional<Range> seen = workload.request;
    const bool is_same_request = !seen || (seen->min <= request && request <= seen->max);
    if (is_same_request)
        workload.request = {request, request};
    // The kubelet's systemd driver rounds a limit up to a hundredth of a core.
    const std::optional<std::int64_t> limit = found->second.limit;
    const std::int64_t running = millicores_in(workload.limit).value_or(0);
    const bool is_same_limit =
        !limit || running == 0 || (running >= *limit && running < *limit + 10);
    owner.is_overridden = (!is_same_limit && !workload.has_other_limits) ||
                          (!is_same_request && request > running && running > 0);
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
    else
        owner.lacks_container =
            std::ranges::count(split(injected_containers, ' '), container) > 0 &&
            !name.second.ends_with("gateway");

    if (const auto pod =
            objects.pod_requests.find({name.first, std::string(identity.label("pod"))});
        pod != objects.pod_requests.end()) {
        owner.is_autoscaler_known = true;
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
