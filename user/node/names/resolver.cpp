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

std::string value_or_fallback(const std::string& value, const std::string& fallback) {
    return value.empty() ? fallback : value;
}

std::string display_name(const CgroupPathInfo& info, const ContainerNames& names,
                         const std::string& outer) {
    std::vector<std::string> parts;
    const std::string container =
        names.is_sandbox ? "POD" : value_or_fallback(names.container, short_id(info.container_id));
    if (!names.pod.empty()) {
        parts = {names.k8s_namespace, names.pod};
    } else if (!info.pod_uid.empty()) {
        parts = {outer, "pod-" + short_uid(info.pod_uid)};
    } else if (!info.task.empty()) {
        parts = {info.runtime, short_uid(info.task)};
    } else if (!container.empty()) {
        parts = {outer,
                 names.container.empty() ? value_or_fallback(info.runtime, "container") : ""};
    } else {
        parts = {unescape_unit(info.unit)};
    }
    parts.push_back(container);
    parts.emplace_back(info.is_conmon ? "conmon" : "");
    parts.push_back(info.subpath.empty() ? "" : info.subpath.substr(1));
    std::erase(parts, "");
    return parts.empty() ? "/" : join(parts, "/");
}

} // namespace

const ContainerNames* NameResolver::find_cached(const std::string& key) {
    cache_.insert(previous_cache_.extract(key));
    const auto found = cache_.find(key);
    return found != cache_.end() ? &found->second : nullptr;
}

std::optional<ContainerNames> NameResolver::container_names(const std::string& id,
                                                            const std::string& pod_uid,
                                                            std::string_view path) {
    if (const ContainerNames* cached = find_cached(id))
        return *cached;
    auto names = id.empty() ? std::nullopt : files_.container_names(id, pod_uid, path);
    if (names)
        cache_[id] = *names;
    if (names && !names->pod.empty() && !pod_uid.empty())
        cache_[pod_uid] = {names->k8s_namespace, names->pod, {}, {}, {}};
    return names;
}

NameResolver::Result NameResolver::resolve(const std::string& path) {
    const CgroupPathInfo info = parse_cgroup_path(path);
    const auto found = container_names(info.container_id, info.pod_uid, path);
    ContainerNames names = found.value_or(ContainerNames{{}, {}, info.container, {}, {}});
    // An image can carry any labels, so labels alone do not show that a container is in a pod. The
    // path must show that a kubelet created it.
    if (info.pod_uid.empty()) {
        names.k8s_namespace = names.pod = "";
        names.is_sandbox = false;
    } else if (names.pod.empty()) {
        const ContainerNames* cached = find_cached(info.pod_uid);
        const ContainerNames pod = cached != nullptr ? *cached : files_.pod_names(info.pod_uid);
        names.k8s_namespace = pod.k8s_namespace;
        names.pod = pod.pod;
    }
    if (!names.pod.empty())
        names.workload =
            workload_of_pod(names.pod, info.pod_uid.find('-') == std::string::npos, node_);
    else if (info.runtime == "nomad")
        names.workload = names.container;

    const auto outer = container_names(info.outer_container_id, {}, path);
    Identity identity{
        path,
        display_name(info, names, outer ? outer->container : short_id(info.outer_container_id)),
        {{"namespace", names.k8s_namespace},
         {"workload", names.workload},
         {"pod", names.pod},
         {"container", names.is_sandbox ? "POD" : names.container},
         {"qos", info.qos},
         {"unit", info.unit},
         {"runtime", value_or_fallback(info.runtime, names.runtime)},
         {"pod_uid", info.pod_uid},
         {"container_id", info.container_id}}};
    std::erase_if(identity.labels, [](const Label& label) { return label.value.empty(); });
    return {std::move(identity),
            (info.container_id.empty() || found) && (info.pod_uid.empty() || !names.pod.empty())};
}

} // namespace ts
