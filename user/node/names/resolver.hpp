// Finds a cgroup's name and labels from its path and from files on the node.
#pragma once

#include "event.hpp"
#include "node/names/metadata_files.hpp"

#include <utility>

namespace ts {

class NameResolver {
public:
    NameResolver(const std::string& host_root, std::string node)
        : sources_(host_root), node_(std::move(node)) {}

    struct Named {
        Identity identity;
        bool settled = true; // If this is false, a file that appears later may add names.
    };
    // Returns the identity of a cgroup. Resolve children before their parent, because a pod can get
    // its name from the files of one of its containers.
    Named name(const std::string& path);

    // Makes files that have appeared since the last call visible.
    void refresh() { sources_.refresh(); }
    // Drops the cached names that have not been used since the last call.
    void forget_old_names() { known_before_ = std::exchange(known_, {}); }

private:
    const Names* recall(const std::string& key);
    std::optional<Names> container_names(const std::string& id, const std::string& pod_uid,
                                         std::string_view path);

    NameSources sources_;
    std::string node_;
    std::map<std::string, Names> known_; // The key is a container id or a pod UID.
    std::map<std::string, Names> known_before_;
};

} // namespace ts
