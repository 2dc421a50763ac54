#include "node/cgroup/own_limit.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/cgroup_path.hpp"
#include "node/cgroup/cgroup_files.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace ts {
namespace {

std::optional<std::string> warning_in(const CpuMount& mount) {
    std::optional<std::string> warning;
    double fewest_cpus = 1;
    for (std::string path = cgroup_of_process(mount, getpid()).path; is_within(path, mount.top);
         path.resize(std::max<std::size_t>(path.rfind('/'), 1))) {
        const Fd folder(open(directory_of(mount, path).c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
        if (const auto limit = read_quota(folder, mount.version);
            limit && limit->quota && ratio(*limit->quota, limit->period) < fewest_cpus) {
            fewest_cpus = ratio(*limit->quota, limit->period);
            warning = format(
                "the tracer itself runs under a CPU limit of {}, in the cgroup {}. While that "
                "limit "
                "stalls it, it cannot read the kernel's events, and may lose some. Remove the "
                "limit, or raise it to one CPU. In a pod, it may come from a LimitRange",
                format_millicores(*limit->quota, limit->period), quote(path));
        }
        if (path == "/")
            break;
    }
    return warning;
}

} // namespace

std::optional<std::string> own_limit_warning(const CpuMount& mount) try {
    // Another root can have another /proc, in which this process has another id.
    return warning_in(mount.root.empty() ? mount : find_cpu_mount());
} catch (const Error&) {
    // Tracing does not need this process's own cgroup to be visible.
    return std::nullopt;
}

} // namespace ts
