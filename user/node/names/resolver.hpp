// Finds a cgroup's name and labels from its path and from files on the node.
#pragma once

#include "event.hpp"
#include "node/names/metadata_files.hpp"

#include <utility>

namespace ts {

class NameResolver {
public:
    NameResolver(const std::string& host_root, std::string node)
        : files_(host_root), node_(std::move(node)) {}

    struct Result {
        Identity identity;
        bool is_complete = true; // If this is false, a file that appears later may add names.
    };
    // Returns the identity of a cgroup. Name children before their parent, because a pod can get
    // its name from the files of one of its containers.
    Result resolve(const std::string& path);

    // Makes files that have appeared since the last call visible.
    void refresh() { files_.refresh(); }
    // Drops the cached names that have not been used since the last call.
    void evict_unused_names() { previous_cache_ = std::exchange(cache_, {}); }

private:
    const ContainerNames* find_cached(const std::string& key);
    std::optional<ContainerNames> container_names(const std::string& id, const std::string& pod_uid,
                                                  std::string_view path);

    MetadataFiles files_;
    std::string node_;
    std::map<std::string, ContainerNames> cache_; // The key is a container id or a pod UID.
    std::map<std::string, ContainerNames> previous_cache_;
};

} // namespace ts
