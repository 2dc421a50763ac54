#include "node/process/child_process.hpp"

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <thread>

namespace ts {
namespace {

// Returns 0 if the file can be run, and an errno value otherwise.
int check_executable(const std::string& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 || access(path.c_str(), X_OK) != 0)
        return errno;
    return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

[[noreturn]] void exec_in_child(const ChildProcess::Launch& launch) {
    constexpr int cannot_run_status = 126;
    std::vector<std::string> arguments = launch.arguments;
    std::vector<char*> pointers;
    pointers.reserve(arguments.size() + 1);
    for (std::string& argument : arguments)
        pointers.push_back(argument.data());
    pointers.push_back(nullptr);

    if (launch.output_to_stderr)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    sigprocmask(SIG_SETMASK, &launch.signal_mask, nullptr);
    std::string failure = "cannot move the command into its cgroup";
    int reason = launch.cgroup_procs_fd >= 0 ? write_all(launch.cgroup_procs_fd, "0") : 0;
    if (reason == 0) {
        execvp(launch.program.c_str(), pointers.data());
        reason = errno;
        failure = "cannot run " + quote(launch.program);
    }
    write_all(STDERR_FILENO, format("throttlescope: {}\n", with_reason(failure, reason)));
    _exit(cannot_run_status);
}

} // namespace

std::string find_program(const std::string& name) {
    if (name.find('/') != std::string::npos) {
        if (const int reason = check_executable(name); reason != 0)
            throw Error(ExitStatus::usage, with_reason("cannot run " + quote(name), reason));
        return name;
    }
    const char* search = std::getenv("PATH");
    for (const std::string_view directory :
         split(search != nullptr ? search : "/usr/bin:/bin", ':')) {
        std::string path = format("{}/{}", directory, name);
        if (check_executable(path) == 0)
            return path;
    }
    throw Error(ExitStatus::usage, format("cannot find the program {} on the PATH", quote(name)),
                name.find(' ') != std::string::npos
                    ? "To run a shell command, write: -- sh -c '...'"
                    : "sudo sets its own PATH, so give the program's full path.");
}

ChildProcess::ChildProcess(const Launch& launch) : pid_(fork()) {
    if (pid_ < 0)
        throw Error(ExitStatus::failed,
                    with_reason("cannot start " + quote(launch.program), errno));
    if (pid_ == 0)
        exec_in_child(launch);
}

std::optional<int> ChildProcess::status() {
    if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_)
        status_ = status;
    return status_;
}

void ChildProcess::ask_to_end() {
    if (!status())
        kill(pid_, SIGTERM);
}

int ChildProcess::end() noexcept {
    ask_to_end();
    for (int waits = 0; waits < 200 && !status(); ++waits)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    if (!status_) {
        kill(pid_, SIGKILL);
        waitpid(pid_, &status_.emplace(), 0);
    }
    return *status_;
}

} // namespace ts
