#include "node/rooted_fs.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "domain/cgroup_path.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

namespace ts {
namespace {

// Some of these look like regular files, but reading them takes data away from another program. A
// user could make a link to /proc/kmsg, for example.
bool is_kernel_file(const Fd& file) {
    struct statfs system {};
    return fstatfs(file.get(), &system) != 0 || system.f_type == PROC_SUPER_MAGIC ||
           system.f_type == SYSFS_MAGIC || system.f_type == TRACEFS_MAGIC ||
           system.f_type == DEBUGFS_MAGIC;
}

// Opening a device or a pipe can have side effects, so the file's type is checked first, through a
// descriptor that was opened with O_PATH.
Fd reopen_if_regular(const Fd& path_fd, bool may_be_kernel_file) {
    if (!path_fd)
        return {};
    if (!is_regular_file(path_fd.get()) || (!may_be_kernel_file && is_kernel_file(path_fd))) {
        errno = EINVAL;
        return {};
    }
    return Fd(::open(format("/proc/self/fd/{}", path_fd.get()).c_str(),
                     O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

} // namespace

Fd open_linked_file(const std::string& link) {
    return reopen_if_regular(Fd(::open(link.c_str(), O_PATH | O_CLOEXEC)), false);
}

RootedFs::RootedFs(const std::string& directory)
    : directory_(::open(directory.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)),
      is_own_root_(directory.empty()) {}

// An absolute symbolic link, such as /var/run, must resolve inside this root and not inside ours.
// A container chooses its own links, so no file is opened if the kernel cannot promise that.
Fd RootedFs::open(const std::string& path, int flags) const {
    if (is_own_root_)
        return Fd(::open(("/" + path).c_str(), flags | O_CLOEXEC));
    if (!directory_)
        return {};
    open_how how{static_cast<__u64>(flags | O_CLOEXEC), 0, RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
    const auto open_inside = [&](const char* name) {
        return Fd(
            static_cast<int>(syscall(SYS_openat2, directory_.get(), name, &how, sizeof(how))));
    };
    Fd file = open_inside(path.c_str());
    // A single file can be forbidden too, so the root itself is tried.
    static std::atomic<bool> warned = false;
    if (!file && (errno == ENOSYS || errno == EPERM) && !warned && !open_inside(".") &&
        !warned.exchange(true))
        warn(with_reason("cannot call openat2()", errno) +
             ". Without it, the files of a container or of --host-root cannot be read safely, so "
             "some names and versions are missing. It needs Linux 5.6, and a seccomp profile that "
             "allows it.");
    return file;
}

Fd RootedFs::open_file(const std::string& path) const {
    return reopen_if_regular(open(path, O_PATH), false);
}

std::optional<std::string> RootedFs::read(const std::string& path, std::size_t max_bytes) const {
    const Fd file =
        reopen_if_regular(open(path, O_PATH), is_within(path, "/proc") || is_within(path, "/sys"));
    struct stat status {};
    if (!file || fstat(file.get(), &status) != 0 ||
        static_cast<std::size_t>(status.st_size) > max_bytes)
        return std::nullopt;
    auto contents = read_all(file, max_bytes + 1);
    return contents && contents->size() <= max_bytes ? std::move(contents) : std::nullopt;
}

std::vector<std::string> RootedFs::list(const std::string& path) const {
    return names_in(open(path, O_RDONLY | O_DIRECTORY));
}

} // namespace ts
