#include "node/rooted_fs.hpp"

#include "base/format.hpp"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

namespace ts {

RootedFs::RootedFs(const std::string& directory)
    : directory_(
          ::open(directory.empty() ? "/" : directory.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)) {}

// An absolute symbolic link, such as /var/run, must resolve inside this root and not inside ours.
Fd RootedFs::open(const std::string& path, int flags) const {
    open_how how{static_cast<__u64>(flags | O_CLOEXEC), 0, RESOLVE_IN_ROOT};
    Fd file(
        static_cast<int>(syscall(SYS_openat2, directory_.get(), path.c_str(), &how, sizeof(how))));
    // Kernels before 5.6 do not have openat2(), and old seccomp profiles do not allow it.
    if (!file && (errno == ENOSYS || errno == EPERM))
        return Fd(openat(directory_.get(), ("./" + path).c_str(), flags | O_CLOEXEC));
    return file;
}

std::optional<std::string> RootedFs::read(const std::string& path, std::size_t max_bytes) const {
    // Opening a device or a pipe can have side effects, so the file's type is checked first.
    const Fd path_fd = open(path, O_PATH);
    struct stat status {};
    if (!path_fd || fstat(path_fd.get(), &status) != 0 || !S_ISREG(status.st_mode) ||
        static_cast<std::size_t>(status.st_size) > max_bytes)
        return std::nullopt;
    auto contents = read_file(format("/proc/self/fd/{}", path_fd.get()), max_bytes + 1);
    return contents && contents->size() <= max_bytes ? std::move(contents) : std::nullopt;
}

std::vector<std::string> RootedFs::list(const std::string& path) const {
    return names_in(open(path, O_RDONLY | O_DIRECTORY));
}

} // namespace ts
