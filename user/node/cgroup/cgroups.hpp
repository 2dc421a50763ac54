// The cpu controller's cgroups, as the file system shows them.
#pragma once

#include "event.hpp"

#include <string_view>

namespace ts {

// `root` is put before every path that is read; it is empty on the node itself.
struct CpuMount {
    std::string root;
    std::string point;     // where the controller is mounted
    std::string top = "/"; // the cgroup that is seen there
    int version = 2;
    std::string namespace_root = "/"; // what this process's /proc/PID/cgroup files start from
};

// Throws an `untraceable` Error if the controller is not mounted.
CpuMount find_cpu_mount(const std::string& root = {});

// For --host-root. That may hold the host's own mount, or a copy of its files, or neither.
CpuMount find_host_mount(const std::string& host_root);

// In a cgroup namespace the files do not say where in the hierarchy the mount is. This gives the id
// of the cgroup at its point, unless that is the root, and takes the path that the kernel has for
// it.
std::optional<GroupId> partial_top(const CpuMount& mount);
void set_true_top(CpuMount& mount, const std::string& top);

std::string directory_of(const CpuMount& mount, const std::string& path);

struct Cgroup {
    GroupId id = 0;
    std::string path;
};

// With or without the mount point or slashes at either end; a glob may name several.
// Throws a usage Error if none exists.
std::vector<Cgroup> find_cgroups(const CpuMount& mount, std::string_view typed);

Cgroup cgroup_of_process(const CpuMount& mount, int pid);

// The path that find_cgroups() takes `typed` to mean.
std::string normal_path(const CpuMount& mount, std::string_view typed);

} // namespace ts
