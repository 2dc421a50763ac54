#include "domain/selector.hpp"

#include "base/text.hpp"
#include "domain/cgroup_path.hpp"

#include <fnmatch.h>

#include <algorithm>

namespace ts {
namespace {

// systemd's names contain many backslashes, so a backslash is not an escape character here.
bool matches_glob(std::string_view pattern, std::string_view text, int flags = 0) {
    return !text.empty() &&
           (pattern == text || fnmatch(std::string(pattern).c_str(), std::string(text).c_str(),
                                       FNM_NOESCAPE | flags) == 0);
}

// As for systemctl, a name with no suffix means a service.
bool matches_unit(const std::string& typed, std::string_view path) {
    const std::string pattern = unescape_unit(typed);
    return std::ranges::any_of(split(path, '/'), [&](std::string_view component) {
        const std::string unit =
            unescape_unit(component.substr(component.starts_with('_') ? 1 : 0));
        return is_unit(unit) &&
               (matches_glob(pattern, unit) || matches_glob(pattern + ".service", unit));
    });
}

// kubectl prints pod/NAME.
bool matches_pod(std::string_view pattern, const Identity& identity) {
    if (const std::size_t slash = pattern.find('/'); slash != std::string_view::npos) {
        const std::string_view k8s_namespace = pattern.substr(0, slash);
        if (k8s_namespace != "pod" && k8s_namespace != "pods" &&
            !matches_glob(k8s_namespace, identity.label("namespace")))
            return false;
        pattern.remove_prefix(slash + 1);
    }
    return matches_glob(pattern, identity.label("pod")) || pattern == identity.label("pod_uid") ||
           (!identity.label("pod").empty() && matches_glob(pattern, identity.label("workload")));
}

// kubectl prints containerd://ID, and docker inspect /NAME.
bool matches_container(std::string_view pattern, const Identity& identity) {
    if (const std::size_t scheme = pattern.find("://"); scheme != std::string_view::npos)
        pattern.remove_prefix(scheme + 2);
    pattern.remove_prefix(pattern.starts_with('/') ? 1 : 0);
    const std::string_view id = identity.label("container_id");
    constexpr std::size_t min_id_length = 6;
    return matches_glob(pattern, identity.label("container")) ||
           (pattern.size() >= min_id_length && id.starts_with(pattern)) ||
           (!id.empty() && pattern.find('/') != std::string_view::npos &&
            matches_glob(pattern, identity.name));
}

} // namespace

bool Selector::matches(const Identity& identity) const {
    return (cgroup.empty() || is_within(identity.path, cgroup) ||
            matches_glob(cgroup, identity.path, FNM_PATHNAME | FNM_LEADING_DIR)) &&
           (unit.empty() || matches_unit(unit, identity.path)) &&
           (k8s_namespace.empty() || matches_glob(k8s_namespace, identity.label("namespace"))) &&
           (pod.empty() || matches_pod(pod, identity)) &&
           (container.empty() || matches_container(container, identity));
}

bool Selector::is_descendant_of(std::string_view path) const {
    return !cgroup.empty() && is_within(cgroup, path);
}

bool Selector::is_pattern() const {
    return cgroup.empty() || cgroup.find_first_of("*?[") != std::string::npos;
}

bool Selection::matches(const Identity& identity) const {
    return std::ranges::any_of(
        selectors, [&](const Selector& selector) { return selector.matches(identity); });
}

} // namespace ts
