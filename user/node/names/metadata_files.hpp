// Reads names from the files of the kubelet and of container runtimes. It never contacts an API
// server or a daemon.
#pragma once

#include "node/rooted_fs.hpp"

#include <map>

namespace ts {

// A ContainerNames holds the names of a container and its pod. A name is empty if it is unknown.
struct ContainerNames {
    std::string k8s_namespace;
    std::string pod;
    std::string container;
    // This is set only if the container runtime has its own name for the workload.
    std::string workload;
    std::string runtime;
    bool is_sandbox = false;
};

class MetadataFiles {
public:
    explicit MetadataFiles(const std::string& host_root) : root_(host_root) {}

    // Clears the cache. Directories and container lists are read only once between two calls.
    void refresh() { cache_ = {}; }

    ContainerNames pod_names(const std::string& uid);
    // `path` is the cgroup's path. For a rootless container, it shows which user is the owner.
    std::optional<ContainerNames> container_names(const std::string& id, const std::string& pod_uid,
                                                  std::string_view path);

private:
    using NamesById = std::map<std::string, ContainerNames, std::less<>>;
    struct Cache {
        std::optional<NamesById> pods;
        // The key is as much of the container id as fits in the log file's name.
        std::optional<NamesById> logs;
        std::map<std::string, NamesById> podman; // The key is the storage directory.
        std::optional<std::vector<std::string>> bundle_directories;
        std::optional<std::string> docker_directory;
    };

    std::optional<ContainerNames> from_bundle(const std::string& id);
    std::optional<ContainerNames> from_docker(const std::string& id);
    std::optional<ContainerNames> from_logs(const std::string& id, const std::string& pod_uid);
    std::optional<ContainerNames> from_podman(const std::string& id, std::string_view path);

    RootedFs root_;
    Cache cache_;
};

} // namespace ts
