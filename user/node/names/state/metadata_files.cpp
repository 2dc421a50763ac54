#include "node/names/state/metadata_files.hpp"

#include "node/names/state/containerd_state.hpp"
#include "node/names/state/docker_state.hpp"
#include "node/names/state/kubelet_logs.hpp"
#include "node/names/state/storage_state.hpp"

#include <algorithm>
#include <utility>

namespace ts {
namespace {

using namespace std::chrono_literals;

constexpr Duration min_process_search_interval = 2s;
constexpr std::size_t max_missing_ids = 4096;

} // namespace

// A UserState reads the state of the runtimes that one user runs.
struct MetadataFiles::UserState {
    StateFiles files;
    StateFolders folders;
    ContainerdState containerd{files, folders};
    DockerState docker{files, folders};
    StorageState storage{files, folders};
    KubeletLogs logs{files};

    UserState(const StateFiles& reader, std::uint32_t user,
              const std::vector<RuntimeProcess>& processes)
        : files(reader), folders(find_state_folders(files, user, processes)) {}

    ContainerNames find(const Query& query) {
        if (query.runtime == "podman")
            return storage.find_in_podman(query.id);
        const Bundle bundle = containerd.find_bundle(query.id).value_or(Bundle());
        if (!bundle.names.pod.empty() && bundle.names.is_named())
            return bundle.names;
        ContainerNames names = docker.find(query.id, bundle.hosts_file);
        if (!names.is_named())
            names = storage.find_in_crio(query.id);
        // nerdctl's list is preferred to the bundle, which keeps the old name after a rename.
        if (!names.is_named() && query.pod_uid.empty())
            names = containerd.find_in_nerdctl(query.id);
        if (!names.is_named() && query.pod_uid.empty())
            names = storage.find_in_podman(query.id);
        if (!names.is_named())
            return bundle.names;
        if (names.sandbox.empty())
            names.sandbox = bundle.names.sandbox;
        return names;
    }
};

MetadataFiles::MetadataFiles(const std::string& root, bool is_host)
    : root_(root), is_host_(is_host) {}

MetadataFiles::~MetadataFiles() = default;

void MetadataFiles::refresh() {
    states_.clear();
}

MetadataFiles::UserState& MetadataFiles::state_of(std::uint32_t user) {
    std::unique_ptr<UserState>& state = states_[user];
    if (!state)
        state =
            std::make_unique<UserState>(StateFiles(root_, is_host_ && user == 0), user, processes_);
    return *state;
}

ContainerNames MetadataFiles::from_runtimes(const Query& query) {
    ContainerNames names = state_of(0).find(query);
    if (names.is_named() || !names.sandbox.empty() || query.user == 0)
        return names;
    names = state_of(query.user).find(query);
    names.user = query.user;
    return names;
}

// Listing the processes is slow on a large node. A runtime starts before its containers do, so one
// search after a container is first missed is enough. Returns whether it searched.
bool MetadataFiles::find_new_processes(const std::string& missing_id) {
    const std::size_t hash = std::hash<std::string>()(missing_id);
    if (!is_host_ || std::ranges::binary_search(missing_ids_, hash))
        return false;
    new_missing_ids_.push_back(hash);
    if (now() < next_process_search_)
        return false;
    StateFiles files(root_, true);
    processes_ = find_runtime_processes(files);
    next_process_search_ = now() + min_process_search_interval;
    if (missing_ids_.size() > max_missing_ids)
        missing_ids_.clear();
    std::ranges::copy(std::exchange(new_missing_ids_, {}), std::back_inserter(missing_ids_));
    std::ranges::sort(missing_ids_);
    missing_ids_.erase(std::unique(missing_ids_.begin(), missing_ids_.end()), missing_ids_.end());
    refresh();
    return true;
}

ContainerNames MetadataFiles::container_names(const Query& query) {
    ContainerNames names = from_runtimes(query);
    if (!names.is_named() && find_new_processes(query.id))
        names = from_runtimes(query);
    if (names.is_named() || query.pod_uid.empty())
        return names;
    ContainerNames logged = state_of(0).logs.find_container(query.id, query.pod_uid);
    logged.sandbox = names.sandbox;
    return logged;
}

ContainerNames MetadataFiles::pod_names(const std::string& uid) {
    return state_of(0).logs.find_pod(uid);
}

ContainerNames MetadataFiles::container_at(std::string_view cgroup_path) {
    return state_of(0).containerd.find_by_cgroup(cgroup_path);
}

} // namespace ts
