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

std::string_view without(std::string_view text, std::string_view suffix) {
    return text.ends_with(suffix) ? text.substr(0, text.size() - suffix.size()) : text;
}

// Returns the text as a UID with dashes, or an empty string if the text is not a UID.
std::string as_uid(std::string_view text) {
    std::string uid(text);
    std::ranges::replace(uid, '_', '-');
    const bool dashed =
        uid.size() == uid_length && uid.find_first_not_of("0123456789abcdef-") == npos;
    return dashed || (uid.size() == static_uid_length && is_hex(uid)) ? uid : "";
}

// Parses a path one component at a time. Each private parse_ function returns whether it recognised
// the component.
class PathReader {
public:
    PathFacts facts;

    void read(std::string_view component) {
        const bool told = read_triple(component) || read_pod(component) ||
                          read_container(component) || read_named(component) ||
                          read_unit(component);
        facts.below = told ? "" : facts.below + "/" + std::string(component);
        parent_ = component;
    }

private:
    // When the cgroup drivers do not match, the component has the form SLICE:RUNTIME:ID and is
    // under the container runtime's own service.
    bool read_triple(std::string_view component) {
        const auto parts = split(component, ':');
        if (parts.size() != 3 || parts[2].size() != id_length || !is_hex(parts[2]))
            return false;
        read_pod(parts[0]);
        facts.unit.clear();
        return read_container(std::string(parts[1]) + "-" + std::string(parts[2]));
    }

    bool read_pod(std::string_view component) {
        in_kubepods_ = in_kubepods_ || component.find("kubepods") != npos;
        if (!in_kubepods_ || !facts.pod_uid.empty())
            return false;
        if (component.find("burstable") != npos)
            facts.qos = "Burstable";
        if (component.find("besteffort") != npos)
            facts.qos = "BestEffort";
        const std::size_t start = component.rfind("pod");
        const std::string uid =
            start == npos ? "" : as_uid(without(component.substr(start + 3), ".slice"));
        if (uid.empty())
            return false;
        facts = {.pod_uid = uid,
                 .qos = facts.qos.empty() ? "Guaranteed" : facts.qos,
                 .container_id = {},
                 .container = {},
                 .runtime = {},
                 .task = {},
                 .outer_id = facts.container_id,
                 .unit = {},
                 .below = {}};
        return true;
    }

    bool read_container(std::string_view component) {
        // crun keeps a container's processes one level down.
        if (component == "container" && !facts.container_id.empty() && facts.below.empty())
            return true;
        const std::string_view stem = without(component, ".scope");
        const std::size_t start = stem.size() - std::min(stem.size(), id_length);
        const std::string_view maker = stem.substr(0, start);
        if (stem.size() < id_length || !is_hex(stem.substr(start)) ||
            !(maker.empty() || maker.ends_with('-')))
            return false;
        constexpr std::pair<std::string_view, const char*> makers[] = {
            {"cri-containerd", "containerd"},
            {"nerdctl", "containerd"},
            {"crio", "cri-o"},
            {"docker", "docker"},
            {"libpod", "podman"}};
        facts.runtime = facts.task.empty() ? "" : facts.runtime;
        for (const auto& [prefix, runtime] : makers) {
            if ((maker.empty() ? parent_ : maker).starts_with(prefix) && facts.task.empty())
                facts.runtime = runtime;
        }
        // A container that was started from inside a pod's container does not belong to that pod.
        if (!facts.container_id.empty()) {
            facts.outer_id = facts.container_id;
            facts.pod_uid = facts.qos = "";
        }
        facts.container_id = stem.substr(start);
        facts.container.clear();
        facts.is_monitor = maker.ends_with("conmon-");
        if (!facts.unit.ends_with(".service") || facts.unit.starts_with("user@"))
            facts.unit.clear();
        return true;
    }

    bool read_named(std::string_view component) {
        const auto name = [&](const char* runtime, std::string_view container,
                              std::string_view task) {
            facts.runtime = runtime;
            facts.container = container;
            facts.task = task;
            facts.unit.clear();
            return true;
        };
        constexpr std::string_view lxc = "lxc.payload.";
        constexpr std::string_view ecs = "ecstasks-";
        if (parent_ == "lxc" || parent_ == "lxc.payload")
            return name("lxc", component, "");
        if (component.starts_with(lxc))
            return name("lxc", component.substr(lxc.size()), "");
        if (parent_ == "ecs")
            return name("ecs", "", component);
        if (component.starts_with(ecs))
            return name("ecs", "", without(component.substr(ecs.size()), ".slice"));
        in_nomad_ = in_nomad_ || without(component, ".slice") == "nomad";
        const std::string_view stem = without(component, ".scope");
        if (in_nomad_ && stem.find('.') == uid_length &&
            !as_uid(stem.substr(0, uid_length)).empty())
            return name("nomad", stem.substr(uid_length + 1), stem.substr(0, uid_length));
        return false;
    }

    // Units of a systemd that runs inside a container are kept as a subpath of that container.
    bool read_unit(std::string_view component) {
        if (!is_unit(component) || !facts.container_id.empty() || !facts.container.empty() ||
            !facts.pod_uid.empty())
            return false;
        // systemd puts an underscore before a name that could be mistaken for a cgroup's file.
        facts.unit = component.substr(component.starts_with('_') ? 1 : 0);
        return true;
    }

    std::string_view parent_;
    bool in_kubepods_ = false;
    bool in_nomad_ = false;
};

// The suffixes that Kubernetes generates have no vowels, and no digits that look like vowels.
bool is_generated(std::string_view part, std::size_t shortest, std::size_t longest) {
    return part.size() >= shortest && part.size() <= longest &&
           part.find_first_not_of("bcdfghjklmnpqrstvwxz2456789") == npos;
}

bool is_number(std::string_view part) {
    return !part.empty() && part.find_first_not_of("0123456789") == npos;
}

} // namespace

PathFacts facts_of_path(std::string_view path) {
    PathReader reader;
    for (const std::string_view component : split(path, '/'))
        reader.read(component);
    return std::move(reader.facts);
}

std::string workload_of_pod(std::string_view pod, bool is_static, std::string_view node) {
    if (is_static) {
        // The kubelet may use the node's full name while the kernel has only the short name.
        const std::size_t start = pod.rfind("-" + lower_case(node.substr(0, node.find('.'))));
        return std::string(start == 0 || node.empty() ? pod : pod.substr(0, start));
    }
    const auto drop_if = [&](const auto& test) {
        const std::size_t dash = pod.rfind('-');
        const bool drops = dash != npos && dash > 0 && test(pod.substr(dash + 1));
        pod = drops ? pod.substr(0, dash) : pod;
        return drops;
    };
    // Kubernetes truncates a name that would be too long, even in the middle of a word, to make
    // room for the five random characters at its end.
    constexpr std::size_t longest_name = 63;
    const bool was_cut =
        pod.size() == longest_name && is_generated(pod.substr(longest_name - 5), 5, 5);
    if (was_cut)
        pod = without(pod.substr(0, longest_name - 5), "-");
    if (was_cut || drop_if([](std::string_view part) { return is_generated(part, 5, 5); })) {
        // Remove a ReplicaSet's hash, a CronJob's time or a Job's index.
        drop_if([&](std::string_view part) {
            return is_generated(part, was_cut ? 1 : 6, 10) || is_number(part);
        });
    } else {
        // Remove a StatefulSet's ordinal or a short hash.
        drop_if([](std::string_view part) {
            return is_number(part) || (is_generated(part, 4, 10) && is_hex(part));
        });
    }
    return std::string(pod);
}

} // namespace ts
