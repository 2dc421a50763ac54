// Finds the mount of the cpu controller, and the cgroups in it.
#pragma once

#include "event.hpp"

#include <string_view>

namespace ts {

// A CpuMount describes where the cgroups of the cpu controller are in the file system.
struct CpuMount {
    // This prefix is put before every path that is read. It is empty on the node itself.
    std::string root;
    std::string point;     // The controller is mounted on this directory.
    std::string top = "/"; // This cgroup is visible at the mount point.
    int version = 2;
    // The paths that this process reads in /proc/PID/cgroup are relative to this cgroup.
    std::string namespace_root = "/";
};

// Throws an `untraceable` Error if the controller is not mounted.
CpuMount find_cpu_mount(const std::string& root = {});

// Finds the mount for --host-root. That directory may contain the host's own mount, a copy of its
// files, or neither.
CpuMount find_host_mount(const std::string& host_root);

// Inside a cgroup namespace, no file shows where the mount is in the whole hierarchy. Returns the
// id of the cgroup at the mount point, or nothing if that is the root cgroup.
std::optional<GroupId> mount_top_id(const CpuMount& mount);
// Corrects the mount, given the path that the kernel has for the cgroup at the mount point.
void set_mount_top(CpuMount& mount, const std::string& top);

std::string directory_of(const CpuMount& mount, const std::string& path);

struct Cgroup {
    GroupId id = 0;
    std::string path;
};

// Returns the cgroups that a user's path refers to. The mount point and the slashes at either end
// are optional, and a glob may match several cgroups. Throws a usage Error if none exists.
std::vector<Cgroup> find_cgroups(const CpuMount& mount, std::string_view typed);

Cgroup cgroup_of_process(const CpuMount& mount, int pid);

// Returns the cgroup path that find_cgroups() would look up for `typed`.
std::string normalise_path(const CpuMount& mount, std::string_view typed);

} // namespace ts
