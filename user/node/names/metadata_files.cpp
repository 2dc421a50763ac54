#include "node/names/metadata_files.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "node/names/json_extract.hpp"

namespace ts {
namespace {

// A config file contains the container's environment, which can be megabytes long.
constexpr std::size_t largest_config = 8U << 20U;
constexpr std::size_t longest_name = 253;
constexpr std::size_t longest_file_name = 255;
constexpr std::size_t id_length = 64;

using Keys = std::vector<std::string>;

// Only the annotations and labels that are listed here are kept.
void take_label(Names& names, std::string_view key, const std::string& value) {
    constexpr std::pair<std::string_view, std::string Names::*> meanings[] = {
        {"io.kubernetes.cri.sandbox-namespace", &Names::space},
        {"io.kubernetes.cri.sandbox-name", &Names::pod},
        {"io.kubernetes.cri.container-name", &Names::container},
        {"io.kubernetes.pod.namespace", &Names::space},
        {"io.kubernetes.pod.name", &Names::pod},
        {"io.kubernetes.container.name", &Names::container},
        {"com.amazonaws.ecs.container-name", &Names::container},
        {"com.amazonaws.ecs.task-definition-family", &Names::workload},
        {"com.docker.swarm.service.name", &Names::workload},
        {"com.docker.compose.service", &Names::workload},
        {"nerdctl/name", &Names::container}};
    for (const auto& [known, field] : meanings) {
        if (key == known)
            names.*field = value.substr(0, longest_name);
    }
    if ((key == "io.kubernetes.cri.container-type" && value == "sandbox") ||
        (key == "io.kubernetes.container.name" && value == "POD"))
        names.is_sandbox = true;
}

std::optional<Names> if_named(Names names, bool whole) {
    return whole && (names.is_sandbox || !names.container.empty()) ? std::optional(std::move(names))
                                                                   : std::nullopt;
}

// Each line has the form NAME:x:UID:GID:ABOUT:HOME:SHELL.
std::string home_of(std::string_view passwd, std::string_view uid) {
    for (const std::string_view line : split(passwd, '\n')) {
        const auto fields = split(line, ':');
        if (fields.size() >= 6 && fields[2] == uid)
            return std::string(fields[fields.size() - 2]);
    }
    return {};
}

} // namespace

// The directories are named NAMESPACE_POD_UID. Neither name can contain an underscore.
Names NameSources::of_pod(const std::string& uid) {
    if (!listings_.pods) {
        listings_.pods.emplace();
        for (const std::string& folder : root_.list("/var/log/pods")) {
            if (const auto parts = split(folder, '_'); parts.size() == 3) {
                Names& names = (*listings_.pods)[std::string(parts[2])];
                names.space = parts[0];
                names.pod = parts[1];
            }
        }
    }
    const auto found = listings_.pods->find(uid);
    return found == listings_.pods->end() ? Names() : found->second;
}

std::optional<Names> NameSources::of_container(const std::string& id, const std::string& pod_uid,
                                               std::string_view path) {
    auto names = from_bundle(id);
    if (!names)
        names = from_docker(id);
    if (!names)
        names = pod_uid.empty() ? from_podman(id, path) : from_logs(id, pod_uid);
    return names;
}

std::optional<Names> NameSources::from_bundle(const std::string& id) {
    if (!listings_.bundle_folders) {
        listings_.bundle_folders.emplace();
        for (const char* state : {"/run/containerd", "/run/k3s/containerd", "/run/k0s/containerd",
                                  "/var/snap/microk8s/common/run/containerd"}) {
            const std::string tasks = format("{}/io.containerd.runtime.v2.task", state);
            for (const std::string& space : root_.list(tasks))
                listings_.bundle_folders->push_back(format("{}/{}", tasks, space));
        }
    }
    const auto read = [&](const std::string& path, const char* runtime) {
        Names names;
        names.runtime = runtime;
        const auto text = root_.read(path, largest_config);
        const bool whole =
            text && for_each_string(*text, [&](const Keys& keys, const std::string& value) {
                if (keys.size() == 2 && keys[0] == "annotations")
                    take_label(names, keys[1], value);
            });
        return if_named(std::move(names), whole);
    };
    for (const std::string& folder : *listings_.bundle_folders) {
        if (auto names = read(format("{}/{}/config.json", folder, id), "containerd"))
            return names;
    }
    return read(format("/run/containers/storage/overlay-containers/{}/userdata/config.json", id),
                "cri-o");
}

std::optional<Names> NameSources::from_docker(const std::string& id) {
    if (!listings_.docker_folder) {
        listings_.docker_folder = "/var/lib/docker";
        for_each_string(root_.read("/etc/docker/daemon.json", largest_config).value_or(""),
                        [&](const Keys& keys, const std::string& value) {
                            if (keys == Keys{"data-root"})
                                listings_.docker_folder = value;
                        });
    }
    Names names;
    names.runtime = "docker";
    std::string own_name;
    const auto text = root_.read(
        format("{}/containers/{}/config.v2.json", *listings_.docker_folder, id), largest_config);
    const bool whole =
        text && for_each_string(*text, [&](const Keys& keys, const std::string& value) {
            if (keys.size() == 1 && keys[0] == "Name")
                own_name = value.substr(value.starts_with('/') ? 1 : 0, longest_name);
            if (keys.size() == 3 && keys[0] == "Config" && keys[1] == "Labels")
                take_label(names, keys[2], value);
        });
    if (names.container.empty())
        names.container = own_name;
    return if_named(std::move(names), whole);
}

// The links are named POD_NAMESPACE_CONTAINER-ID.log. The id is truncated if the name is too long.
std::optional<Names> NameSources::from_logs(const std::string& id, const std::string& pod_uid) {
    if (!listings_.logs) {
        listings_.logs.emplace();
        for (const std::string& link : root_.list("/var/log/containers")) {
            const auto parts = split(std::string_view(link).substr(0, link.rfind(".log")), '_');
            const std::size_t dash = parts.size() == 3 ? parts[2].rfind('-') : std::string::npos;
            const std::string_view start =
                dash != std::string::npos ? parts[2].substr(dash + 1) : "";
            if (!is_hex(start) || (start.size() != id_length && link.size() != longest_file_name))
                continue;
            Names& names = (*listings_.logs)[std::string(start)];
            names.pod = parts[0];
            names.space = parts[1];
            names.container = parts[2].substr(0, dash);
        }
    }
    // A short prefix of the id could belong to another pod, so the pod's name must then match too.
    constexpr std::size_t enough = 8;
    for (std::size_t length = id.size(); length > 0; --length) {
        const auto found = listings_.logs->find(std::string_view(id).substr(0, length));
        if (found != listings_.logs->end() &&
            (length >= enough || found->second.pod == of_pod(pod_uid).pod))
            return found->second;
    }
    return std::nullopt;
}

std::optional<Names> NameSources::from_podman(const std::string& id, std::string_view path) {
    std::string storage = "/var/lib/containers/storage";
    if (constexpr std::string_view user = "/user.slice/user-"; path.starts_with(user)) {
        const std::string_view uid =
            path.substr(user.size(), path.find('.', user.size()) - user.size());
        if (uid != "0")
            storage = home_of(root_.read("/etc/passwd", largest_config).value_or(""), uid) +
                      "/.local/share/containers/storage";
    }
    const auto [listing, is_new] = listings_.podman.try_emplace(storage);
    ById& containers = listing->second;
    for (const char* driver : {"overlay", "vfs", "btrfs", "zfs"}) {
        const auto text =
            is_new ? root_.read(format("{}/{}-containers/containers.json", storage, driver),
                                largest_config)
                   : std::nullopt;
        // The complete entries of a half-written list are still correct.
        std::map<std::string, std::pair<std::string, std::string>> entries;
        for_each_string(text.value_or(""), [&](const Keys& keys, const std::string& value) {
            if (keys.size() == 2 && keys[1] == "id")
                entries[keys[0]].first = value;
            if (keys.size() == 3 && keys[1] == "names" && keys[2] == "0")
                entries[keys[0]].second = value.substr(0, longest_name);
        });
        for (const auto& [number, entry] : entries)
            containers[entry.first] = {{}, {}, entry.second, {}, "podman"};
    }
    const auto found = containers.find(id);
    return found == containers.end() ? std::nullopt : if_named(found->second, true);
}

} // namespace ts
