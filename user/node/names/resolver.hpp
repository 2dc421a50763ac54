// A cgroup's name and labels, from its path and the node's files.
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
        bool settled = true; // else a file may yet tell more
    };
    // A pod can get its name from a container's files, so name what is below it first.
    Named name(const std::string& path);

    // Lets files that have appeared since be seen.
    void refresh() { sources_.refresh(); }
    // Those that have not been asked for since the last call.
    void forget_old_names() { known_before_ = std::exchange(known_, {}); }

private:
    const Names* recall(const std::string& key);
    std::optional<Names> container_names(const std::string& id, const std::string& pod_uid,
                                         std::string_view path);

    NameSources sources_;
    std::string node_;
    std::map<std::string, Names> known_; // by container id or pod UID
    std::map<std::string, Names> known_before_;
};

} // namespace ts
