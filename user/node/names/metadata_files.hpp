// Reads names from the files of the kubelet and of container runtimes. It never contacts an API
// server or a daemon.
#pragma once

#include "node/rooted_fs.hpp"

#include <map>

namespace ts {

// A ContainerNames holds the names of a container and its pod. A name is empty if it is unknown.
struct Names {
    std::string space;
    std::string pod;
    std::string container;
    // This is set only if the container runtime has its own name for the workload.
    std::string workload;
    std::string runtime;
    bool is_sandbox = false;
};

class NameSources {
public:
    explicit NameSources(const std::string& host_root) : root_(host_root) {}

    // Clears the cache. Directories and container lists are read only once between two calls.
    void refresh() { listings_ = {}; }

    Names of_pod(const std::string& uid);
    // `path` is the cgroup's path. For a rootless container, it shows which user is the owner.
    std::optional<Names> of_container(const std::string& id, const std::string& pod_uid,
                                      std::string_view path);

private:
    using ById = std::map<std::string, Names, std::less<>>;
    struct Listings {
        std::optional<ById> pods;
        // The key is as much of the container id as fits in the log file's name.
        std::optional<ById> logs;
        std::map<std::string, ById> podman; // The key is the storage directory.
        std::optional<std::vector<std::string>> bundle_folders;
        std::optional<std::string> docker_folder;
    };

    std::optional<Names> from_bundle(const std::string& id);
    std::optional<Names> from_docker(const std::string& id);
    std::optional<Names> from_logs(const std::string& id, const std::string& pod_uid);
    std::optional<Names> from_podman(const std::string& id, std::string_view path);

    Root root_;
    Listings listings_;
};

} // namespace ts
