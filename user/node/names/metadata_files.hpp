// The files in which kubelets and runtimes leave names. No API server or daemon is asked.
#pragma once

#include "node/rooted_fs.hpp"

#include <map>

namespace ts {

// Each is empty if it is not known.
struct Names {
    std::string space; // the namespace
    std::string pod;
    std::string container;
    std::string workload; // where the runtime has its own word for that
    std::string runtime;
    bool is_sandbox = false;
};

class NameSources {
public:
    explicit NameSources(const std::string& host_root) : root_(host_root) {}

    // Folders and lists are read once, until this is called.
    void refresh() { listings_ = {}; }

    Names of_pod(const std::string& uid);
    // `path` is the cgroup's, which tells whose it is if it is rootless.
    std::optional<Names> of_container(const std::string& id, const std::string& pod_uid,
                                      std::string_view path);

private:
    using ById = std::map<std::string, Names, std::less<>>;
    struct Listings {
        std::optional<ById> pods;
        std::optional<ById> logs;           // by as much of the id as the file's name has room for
        std::map<std::string, ById> podman; // by storage folder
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
