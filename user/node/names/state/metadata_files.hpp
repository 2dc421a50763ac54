// Reads names from the files of the kubelet and of container runtimes. It never contacts an API
// server or a daemon.
#pragma once

#include "base/clock.hpp"
#include "node/names/state/container_names.hpp"
#include "node/names/state/runtime_processes.hpp"

#include <memory>

namespace ts {

class MetadataFiles {
public:
    // `root` is the host's root directory if `is_host`, and otherwise that of a container.
    MetadataFiles(const std::string& root, bool is_host);
    ~MetadataFiles();

    // Clears the cache. Directories and container lists are read only once between two calls.
    void refresh();

    struct Query {
        std::string id;
        std::string pod_uid;    // This is empty unless the cgroup is in a pod.
        std::string runtime;    // This is empty unless the cgroup's path shows it.
        std::uint32_t user = 0; // This user's rootless runtimes are searched after the system's.
    };
    ContainerNames container_names(const Query& query);
    ContainerNames pod_names(const std::string& uid);
    // Finds a container whose id is not in the usual form, and so is not known from the path.
    ContainerNames container_at(std::string_view cgroup_path);

private:
    struct UserState;

    UserState& state_of(std::uint32_t user);
    ContainerNames from_runtimes(const Query& query);
    bool find_new_processes(const std::string& missing_id);

    RootedFs root_;
    bool is_host_;
    std::map<std::uint32_t, std::unique_ptr<UserState>> states_;
    std::vector<RuntimeProcess> processes_;
    // These are hashes in one block, because thousands of strings that outlive their containers
    // would keep most of the heap from being returned.
    std::vector<std::size_t> missing_ids_; // These are sorted, and older than the last search.
    std::vector<std::size_t> new_missing_ids_;
    Time next_process_search_;
};

} // namespace ts
