#include "node/names/cgroup_path_parser.hpp"

#include "base/text.hpp"
#include "domain/cgroup_path.hpp"

#include <algorithm>
#include <utility>

namespace ts {
namespace {

constexpr std::size_t id_length = 64;
constexpr std::size_t uid_length = 36;
constexpr std::size_t static_uid_length = 32;
constexpr auto npos = std::string_view::npos;

std::string_view without_suffix(std::string_view text, std::string_view suffix) {
    return text.ends_with(suffix) ? text.substr(0, text.size() - suffix.size()) : text;
}

// Returns the text as a UID with dashes, or an empty string if the text is not a UID.
std::string parse_uid(std::string_view text) {
    std::string uid(text);
    std::ranges::replace(uid, '_', '-');
    const bool dashed =
        uid.size() == uid_length && uid.find_first_not_of("0123456789abcdef-") == npos;
    return dashed || (uid.size() == static_uid_length && is_hex(uid)) ? uid : "";
}

// Parses a path one component at a time. Each private parse_ function returns whether it recognised
// the component.
class PathParser {
public:
    CgroupPathInfo info;

    void parse(std::string_view component) {
        const bool recognised = parse_slice_runtime_id(component) || parse_pod(component) ||
                                parse_container(component) || parse_lxc_ecs_or_nomad(component) ||
                                parse_unit(component);
        info.subpath = recognised ? "" : info.subpath + "/" + std::string(component);
        parent_ = component;
    }

private:
    // When the cgroup drivers do not match, the component has the form SLICE:RUNTIME:ID and is
    // under the container runtime's own service.
    bool parse_slice_runtime_id(std::string_view component) {
        const auto parts = split(component, ':');
        if (parts.size() != 3 || parts[2].size() != id_length || !is_hex(parts[2]))
            return false;
        parse_pod(parts[0]);
        info.unit.clear();
        return parse_container(std::string(parts[1]) + "-" + std::string(parts[2]));
    }

    bool parse_pod(std::string_view component) {
        in_kubepods_ = in_kubepods_ || component.find("kubepods") != npos;
        if (!in_kubepods_ || !info.pod_uid.empty())
            return false;
        if (component.find("burstable") != npos)
            info.qos = "Burstable";
        if (component.find("besteffort") != npos)
            info.qos = "BestEffort";
        const std::size_t start = component.rfind("pod");
        const std::string uid =
            start == npos ? "" : parse_uid(without_suffix(component.substr(start + 3), ".slice"));
        if (uid.empty())
            return false;
        info = {.pod_uid = uid,
                .qos = info.qos.empty() ? "Guaranteed" : info.qos,
                .container_id = {},
                .container = {},
                .runtime = {},
                .task = {},
                .outer_container_id = info.container_id,
                .unit = {},
                .subpath = {}};
        return true;
    }

    bool parse_container(std::string_view component) {
        // crun keeps a container's processes one level down.
        if (component == "container" && !info.container_id.empty() && info.subpath.empty())
            return true;
        const std::string_view stem = without_suffix(component, ".scope");
        const std::size_t start = stem.size() - std::min(stem.size(), id_length);
        const std::string_view id_prefix = stem.substr(0, start);
        if (stem.size() < id_length || !is_hex(stem.substr(start)) ||
            !(id_prefix.empty() || id_prefix.ends_with('-')))
            return false;
        constexpr std::pair<std::string_view, const char*> runtime_prefixes[] = {
            {"cri-containerd", "containerd"},
            {"nerdctl", "containerd"},
            {"crio", "cri-o"},
            {"docker", "docker"},
            {"libpod", "podman"}};
        info.runtime = info.task.empty() ? "" : info.runtime;
        for (const auto& [prefix, runtime] : runtime_prefixes) {
            if ((id_prefix.empty() ? parent_ : id_prefix).starts_with(prefix) && info.task.empty())
                info.runtime = runtime;
        }
        // A container that was started from inside a pod's container does not belong to that pod.
        if (!info.container_id.empty()) {
            info.outer_container_id = info.container_id;
            info.pod_uid = info.qos = "";
        }
        info.container_id = stem.substr(start);
        info.container.clear();
        info.is_conmon = id_prefix.ends_with("conmon-");
        if (!info.unit.ends_with(".service") || info.unit.starts_with("user@"))
            info.unit.clear();
        return true;
    }

    bool parse_lxc_ecs_or_nomad(std::string_view component) {
        const auto set_names = [&](const char* runtime, std::string_view container,
                                   std::string_view task) {
            info.runtime = runtime;
            info.container = container;
            info.task = task;
            info.unit.clear();
            return true;
        };
        constexpr std::string_view lxc = "lxc.payload.";
        constexpr std::string_view ecs = "ecstasks-";
        if (parent_ == "lxc" || parent_ == "lxc.payload")
            return set_names("lxc", component, "");
        if (component.starts_with(lxc))
            return set_names("lxc", component.substr(lxc.size()), "");
        if (parent_ == "ecs")
            return set_names("ecs", "", component);
        if (component.starts_with(ecs))
            return set_names("ecs", "", without_suffix(component.substr(ecs.size()), ".slice"));
        in_nomad_ = in_nomad_ || without_suffix(component, ".slice") == "nomad";
        const std::string_view stem = without_suffix(component, ".scope");
        if (in_nomad_ && stem.find('.') == uid_length &&
            !parse_uid(stem.substr(0, uid_length)).empty())
            return set_names("nomad", stem.substr(uid_length + 1), stem.substr(0, uid_length));
        return false;
    }

    // Units of a systemd that runs inside a container are kept as a subpath of that container.
    bool parse_unit(std::string_view component) {
        if (!is_unit(component) || !info.container_id.empty() || !info.container.empty() ||
            !info.pod_uid.empty())
            return false;
        // systemd puts an underscore before a name that could be mistaken for a cgroup's file.
        info.unit = component.substr(component.starts_with('_') ? 1 : 0);
        return true;
    }

    std::string_view parent_;
    bool in_kubepods_ = false;
    bool in_nomad_ = false;
};

// The suffixes that Kubernetes generates have no vowels, and no digits that look like vowels.
bool is_generated(std::string_view part, std::size_t min_length, std::size_t max_length) {
    return part.size() >= min_length && part.size() <= max_length &&
           part.find_first_not_of("bcdfghjklmnpqrstvwxz2456789") == npos;
}

bool is_number(std::string_view part) {
    return !part.empty() && part.find_first_not_of("0123456789") == npos;
}

} // namespace

CgroupPathInfo parse_cgroup_path(std::string_view path) {
    PathParser parser;
    for (const std::string_view component : split(path, '/'))
        parser.parse(component);
    return std::move(parser.info);
}

std::string workload_of_pod(std::string_view pod, bool is_static, std::string_view node) {
    if (is_static) {
        // The kubelet may use the node's full name while the kernel has only the short name.
        const std::size_t start = pod.rfind("-" + lower_case(node.substr(0, node.find('.'))));
        return std::string(start == 0 || node.empty() ? pod : pod.substr(0, start));
    }
    const auto remove_suffix_if = [&](const auto& test) {
        const std::size_t dash = pod.rfind('-');
        const bool matches = dash != npos && dash > 0 && test(pod.substr(dash + 1));
        pod = matches ? pod.substr(0, dash) : pod;
        return matches;
    };
    // Kubernetes truncates a name that would be too long, even in the middle of a word, to make
    // room for the five random characters at its end.
    constexpr std::size_t max_name_length = 63;
    const bool was_truncated =
        pod.size() == max_name_length && is_generated(pod.substr(max_name_length - 5), 5, 5);
    if (was_truncated)
        pod = without_suffix(pod.substr(0, max_name_length - 5), "-");
    if (was_truncated ||
        remove_suffix_if([](std::string_view part) { return is_generated(part, 5, 5); })) {
        // Remove a ReplicaSet's hash, a CronJob's time or a Job's index.
        remove_suffix_if([&](std::string_view part) {
            return is_generated(part, was_truncated ? 1 : 6, 10) || is_number(part);
        });
    } else {
        // Remove a StatefulSet's ordinal or a short hash.
        remove_suffix_if([](std::string_view part) {
            return is_number(part) || (is_generated(part, 4, 10) && is_hex(part));
        });
    }
    return std::string(pod);
}

} // namespace ts
