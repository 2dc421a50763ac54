#include "node/names/resolver.hpp"

#include "base/format.hpp"
#include "domain/cgroup_path.hpp"
#include "node/names/cgroup_path_parser.hpp"

namespace ts {
namespace {

// docker ps and crictl ps show ids at this length.
std::string short_id(const std::string& id) {
    return id.substr(0, 12);
}

std::string short_uid(const std::string& uid) {
    return uid.substr(0, 8);
}

std::string either(const std::string& best, const std::string& otherwise) {
    return best.empty() ? otherwise : best;
}

std::string display_name(const PathFacts& facts, const Names& names, const std::string& outer) {
    std::vector<std::string> parts;
    const std::string container =
        names.is_sandbox ? "POD" : either(names.container, short_id(facts.container_id));
    if (!names.pod.empty()) {
        parts = {names.space, names.pod};
    } else if (!facts.pod_uid.empty()) {
        parts = {outer, "pod-" + short_uid(facts.pod_uid)};
    } else if (!facts.task.empty()) {
        parts = {facts.runtime, short_uid(facts.task)};
    } else if (!container.empty()) {
        parts = {outer, names.container.empty() ? either(facts.runtime, "container") : ""};
    } else {
        parts = {unescape_unit(facts.unit)};
    }
    parts.push_back(container);
    parts.emplace_back(facts.is_monitor ? "conmon" : "");
    parts.push_back(facts.below.empty() ? "" : facts.below.substr(1));
    std::erase(parts, "");
    return parts.empty() ? "/" : join(parts, "/");
}

} // namespace

const Names* NameResolver::recall(const std::string& key) {
    known_.insert(known_before_.extract(key));
    const auto found = known_.find(key);
    return found != known_.end() ? &found->second : nullptr;
}

std::optional<Names> NameResolver::container_names(const std::string& id,
                                                   const std::string& pod_uid,
                                                   std::string_view path) {
    if (const Names* known = recall(id))
        return *known;
    auto names = id.empty() ? std::nullopt : sources_.of_container(id, pod_uid, path);
    if (names)
        known_[id] = *names;
    if (names && !names->pod.empty() && !pod_uid.empty())
        known_[pod_uid] = {names->space, names->pod, {}, {}, {}};
    return names;
}

NameResolver::Named NameResolver::name(const std::string& path) {
    const PathFacts facts = facts_of_path(path);
    const auto found = container_names(facts.container_id, facts.pod_uid, path);
    Names names = found.value_or(Names{{}, {}, facts.container, {}, {}});
    // An image can carry any labels, so labels alone do not show that a container is in a pod. The
    // path must show that a kubelet created it.
    if (facts.pod_uid.empty()) {
        names.space = names.pod = "";
        names.is_sandbox = false;
    } else if (names.pod.empty()) {
        const Names* known = recall(facts.pod_uid);
        const Names pod = known != nullptr ? *known : sources_.of_pod(facts.pod_uid);
        names.space = pod.space;
        names.pod = pod.pod;
    }
    if (!names.pod.empty())
        names.workload =
            workload_of_pod(names.pod, facts.pod_uid.find('-') == std::string::npos, node_);
    else if (facts.runtime == "nomad")
        names.workload = names.container;

    const auto outer = container_names(facts.outer_id, {}, path);
    Identity identity{
        path,
        display_name(facts, names, outer ? outer->container : short_id(facts.outer_id)),
        {{"namespace", names.space},
         {"workload", names.workload},
         {"pod", names.pod},
         {"container", names.is_sandbox ? "POD" : names.container},
         {"qos", facts.qos},
         {"unit", facts.unit},
         {"runtime", either(facts.runtime, names.runtime)},
         {"pod_uid", facts.pod_uid},
         {"container_id", facts.container_id}}};
    std::erase_if(identity.labels, [](const Label& label) { return label.value.empty(); });
    return {std::move(identity),
            (facts.container_id.empty() || found) && (facts.pod_uid.empty() || !names.pod.empty())};
}

} // namespace ts
