#include "node/cgroup/temporary_group.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <thread>

namespace ts {
namespace {

std::string format_microseconds(Duration duration) {
    return std::to_string(std::chrono::duration_cast<std::chrono::microseconds>(duration).count());
}

} // namespace

TemporaryGroup::TemporaryGroup(CpuMount mount, const Limit& limit) : mount_(std::move(mount)) {
    // The name may be taken: tracers in different PID namespaces can have the same process id, and
    // a tracer that is killed leaves its cgroup behind.
    for (int attempt = 0;; ++attempt) {
        cgroup_.path = format("{}/throttlescope-{}{}", mount_.top == "/" ? "" : mount_.top,
                              getpid(), attempt == 0 ? "" : format("-{}", attempt));
        directory_ = directory_of(mount_, cgroup_.path);
        if (mkdir(directory_.c_str(), 0755) == 0)
            break;
        if (errno != EEXIST)
            throw Error(ExitStatus::failed,
                        with_reason("cannot create the cgroup " + quote(directory_), errno),
                        "--limit needs root and a cgroup file system that is mounted read-write.");
    }
    try {
        apply(limit);
        cgroup_ = find_cgroups(mount_, cgroup_.path).front();
        procs_file_ = Fd(open((directory_ + "/cgroup.procs").c_str(), O_WRONLY | O_CLOEXEC));
        if (!procs_file_)
            throw Error(ExitStatus::failed, with_reason("cannot open " + quote(directory_), errno));
    } catch (...) {
        rmdir(directory_.c_str());
        throw;
    }
}

TemporaryGroup::~TemporaryGroup() {
    try {
        remove();
    } catch (const std::exception& error) {
        write_all(STDERR_FILENO, format("throttlescope: {}\n", error.what()));
    }
}

void TemporaryGroup::write_setting(const std::string& file, const std::string& value) const {
    const int reason = write_existing_file(directory_ + "/" + file, value);
    if (reason == ENOENT && file.find("burst") != std::string::npos)
        throw Error(ExitStatus::usage, "--burst: this kernel has no CPU burst",
                    "CPU burst needs Linux 5.14 or later.");
    // The tool does not enable the controller, as that would change how every other cgroup is
    // scheduled.
    if (reason == ENOENT && mount_.version == 2)
        throw Error(ExitStatus::failed,
                    "cannot set a limit: the cpu controller is not enabled below " + mount_.point,
                    format("Enable it: echo +cpu > {}/cgroup.subtree_control", mount_.point));
    if (reason != 0)
        throw Error(
            ExitStatus::failed,
            with_reason(format("cannot write {} to {}/{}", value, directory_, file), reason));
}

void TemporaryGroup::apply(const Limit& limit) const {
    const std::string quota = format_microseconds(limit.quota.value());
    const std::string period = format_microseconds(limit.period);
    if (mount_.version == 2) {
        write_setting("cpu.max", quota + " " + period);
    } else {
        write_setting("cpu.cfs_period_us", period);
        write_setting("cpu.cfs_quota_us", quota);
    }
    if (limit.burst.count() > 0)
        write_setting(mount_.version == 2 ? "cpu.max.burst" : "cpu.cfs_burst_us",
                      format_microseconds(limit.burst));
}

void TemporaryGroup::remove() const {
    // Several attempts may be needed: a process may fork while it is moved out, or may still be
    // exiting.
    for (int attempt = 0; rmdir(directory_.c_str()) != 0 && errno != ENOENT; ++attempt) {
        if (errno != EBUSY || attempt == 200)
            throw Error(ExitStatus::failed,
                        with_reason("cannot remove the cgroup " + quote(directory_), errno));
        const std::string own_directory =
            directory_of(mount_, cgroup_of_process(mount_, getpid()).path);
        const std::string remaining = read_file(directory_ + "/cgroup.procs").value_or("");
        for (const std::string_view pid : split(remaining, '\n'))
            write_existing_file(own_directory + "/cgroup.procs", pid);
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

} // namespace ts
