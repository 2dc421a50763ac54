#include "node/names/metadata_files.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "node/names/json_extract.hpp"

namespace ts {
namespace {

// A config file contains the container's environment, which can be megabytes long.
constexpr std::size_t max_config_bytes = 8U << 20U;
constexpr std::size_t max_name_length = 253;
constexpr std::size_t max_file_name_length = 255;
constexpr std::size_t id_length = 64;

using Keys = std::vector<std::string>;

// Only the annotations and labels that are listed here are kept.
void apply_label(ContainerNames& names, std::string_view key, const std::string& value) {
    constexpr std::pair<std::string_view, std::string ContainerNames::*> known_keys[] = {
        {"io.kubernetes.cri.sandbox-namespace", &ContainerNames::k8s_namespace},
        {"io.kubernetes.cri.sandbox-name", &ContainerNames::pod},
        {"io.kubernetes.cri.container-name", &ContainerNames::container},
        {"io.kubernetes.pod.namespace", &ContainerNames::k8s_namespace},
        {"io.kubernetes.pod.name", &ContainerNames::pod},
        {"io.kubernetes.container.name", &ContainerNames::container},
        {"com.amazonaws.ecs.container-name", &ContainerNames::container},
        {"com.amazonaws.ecs.task-definition-family", &ContainerNames::workload},
        {"com.docker.swarm.service.name", &ContainerNames::workload},
        {"com.docker.compose.service", &ContainerNames::workload},
        {"nerdctl/name", &ContainerNames::container}};
    for (const auto& [known, field] : known_keys) {
        if (key == known)
            names.*field = value.substr(0, max_name_length);
    }
    if ((key == "io.kubernetes.cri.container-type" && value == "sandbox") ||
        (key == "io.kubernetes.container.name" && value == "POD"))
        names.is_sandbox = true;
}

std::optional<ContainerNames> names_if_valid(ContainerNames names, bool is_complete) {
    return is_complete && (names.is_sandbox || !names.container.empty())
               ? std::optional(std::move(names))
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
ContainerNames MetadataFiles::pod_names(const std::string& uid) {
    if (!cache_.pods) {
        cache_.pods.emplace();
        for (const std::string& directory : root_.list("/var/log/pods")) {
            if (const auto parts = split(directory, '_'); parts.size() == 3) {
                ContainerNames& names = (*cache_.pods)[std::string(parts[2])];
                names.k8s_namespace = parts[0];
                names.pod = parts[1];
            }
        }
    }
    const auto found = cache_.pods->find(uid);
    return found == cache_.pods->end() ? ContainerNames() : found->second;
}

std::optional<ContainerNames> MetadataFiles::container_names(const std::string& id,
                                                             const std::string& pod_uid,
                                                             std::string_view path) {
    auto names = from_bundle(id);
    if (!names)
        names = from_docker(id);
    if (!names)
        names = pod_uid.empty() ? from_podman(id, path) : from_logs(id, pod_uid);
    return names;
}

std::optional<ContainerNames> MetadataFiles::from_bundle(const std::string& id) {
    if (!cache_.bundle_directories) {
        cache_.bundle_directories.emplace();
        for (const char* state : {"/run/containerd", "/run/k3s/containerd", "/run/k0s/containerd",
                                  "/var/snap/microk8s/common/run/containerd"}) {
            const std::string tasks = format("{}/io.containerd.runtime.v2.task", state);
            for (const std::string& containerd_namespace : root_.list(tasks))
                cache_.bundle_directories->push_back(format("{}/{}", tasks, containerd_namespace));
        }
    }
    const auto read = [&](const std::string& path, const char* runtime) {
        ContainerNames names;
        names.runtime = runtime;
        const auto text = root_.read(path, max_config_bytes);
        const bool is_complete =
            text && for_each_string(*text, [&](const Keys& keys, const std::string& value) {
                if (keys.size() == 2 && keys[0] == "annotations")
                    apply_label(names, keys[1], value);
            });
        return names_if_valid(std::move(names), is_complete);
    };
    for (const std::string& directory : *cache_.bundle_directories) {
        if (auto names = read(format("{}/{}/config.json", directory, id), "containerd"))
            return names;
    }
    return read(format("/run/containers/storage/overlay-containers/{}/userdata/config.json", id),
                "cri-o");
}

std::optional<ContainerNames> MetadataFiles::from_docker(const std::string& id) {
    if (!cache_.docker_directory) {
        cache_.docker_directory = "/var/lib/docker";
        for_each_string(root_.read("/etc/docker/daemon.json", max_config_bytes).value_or(""),
                        [&](const Keys& keys, const std::string& value) {
                            if (keys == Keys{"data-root"})
                                cache_.docker_directory = value;
                        });
    }
    ContainerNames names;
    names.runtime = "docker";
    std::string own_name;
    const auto text = root_.read(
        format("{}/containers/{}/config.v2.json", *cache_.docker_directory, id), max_config_bytes);
    const bool is_complete =
        text && for_each_string(*text, [&](const Keys& keys, const std::string& value) {
            if (keys.size() == 1 && keys[0] == "Name")
                own_name = value.substr(value.starts_with('/') ? 1 : 0, max_name_length);
            if (keys.size() == 3 && keys[0] == "Config" && keys[1] == "Labels")
                apply_label(names, keys[2], value);
        });
    if (names.container.empty())
        names.container = own_name;
    return names_if_valid(std::move(names), is_complete);
}

// The links are named POD_NAMESPACE_CONTAINER-ID.log. The id is truncated if the name is too long.
std::optional<ContainerNames> MetadataFiles::from_logs(const std::string& id,
                                                       const std::string& pod_uid) {
    if (!cache_.logs) {
        cache_.logs.emplace();
        for (const std::string& link : root_.list("/var/log/containers")) {
            const auto parts = split(std::string_view(link).substr(0, link.rfind(".log")), '_');
            const std::size_t dash = parts.size() == 3 ? parts[2].rfind('-') : std::string::npos;
            const std::string_view start =
                dash != std::string::npos ? parts[2].substr(dash + 1) : "";
            if (!is_hex(start) ||
                (start.size() != id_length && link.size() != max_file_name_length))
                continue;
            ContainerNames& names = (*cache_.logs)[std::string(start)];
            names.pod = parts[0];
            names.k8s_namespace = parts[1];
            names.container = parts[2].substr(0, dash);
        }
    }
    // A short prefix of the id could belong to another pod, so the pod's name must then match too.
    constexpr std::size_t min_unique_length = 8;
    for (std::size_t length = id.size(); length > 0; --length) {
        const auto found = cache_.logs->find(std::string_view(id).substr(0, length));
        if (found != cache_.logs->end() &&
            (length >= min_unique_length || found->second.pod == pod_names(pod_uid).pod))
            return found->second;
    }
    return std::nullopt;
}

std::optional<ContainerNames> MetadataFiles::from_podman(const std::string& id,
                                                         std::string_view path) {
    std::string storage = "/var/lib/containers/storage";
    if (constexpr std::string_view user = "/user.slice/user-"; path.starts_with(user)) {
        const std::string_view uid =
            path.substr(user.size(), path.find('.', user.size()) - user.size());
        if (uid != "0")
            storage = home_of(root_.read("/etc/passwd", max_config_bytes).value_or(""), uid) +
                      "/.local/share/containers/storage";
    }
    const auto [listing, is_new] = cache_.podman.try_emplace(storage);
    NamesById& containers = listing->second;
    for (const char* driver : {"overlay", "vfs", "btrfs", "zfs"}) {
        const auto text =
            is_new ? root_.read(format("{}/{}-containers/containers.json", storage, driver),
                                max_config_bytes)
                   : std::nullopt;
        // The complete entries of a half-written list are still correct.
        std::map<std::string, std::pair<std::string, std::string>> entries;
        for_each_string(text.value_or(""), [&](const Keys& keys, const std::string& value) {
            if (keys.size() == 2 && keys[1] == "id")
                entries[keys[0]].first = value;
            if (keys.size() == 3 && keys[1] == "names" && keys[2] == "0")
                entries[keys[0]].second = value.substr(0, max_name_length);
        });
        for (const auto& [number, entry] : entries)
            containers[entry.first] = {{}, {}, entry.second, {}, "podman"};
    }
    const auto found = containers.find(id);
    return found == containers.end() ? std::nullopt : names_if_valid(found->second, true);
}

} // namespace ts
