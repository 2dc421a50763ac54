// Runs the user's command while the tool traces.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

namespace ts {

// Returns the file that a shell would run for `name`. Throws a usage Error if there is none.
std::string find_program(const std::string& name);

class ChildProcess {
public:
    struct Launch {
        std::string program;
        std::vector<std::string> arguments; // The first argument is the program's own name.
        int cgroup_procs_fd = -1;
        bool output_to_stderr = false;
        sigset_t signal_mask{};
    };

    explicit ChildProcess(const Launch& launch);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess() { end(); }

    // Returns the status in the format of wait(2), or nothing while the process is running.
    std::optional<int> status();

    // Sends SIGTERM if the process is running, and does not wait.
    void ask_to_end();

    // Sends SIGTERM, and then SIGKILL if the process has not exited within two seconds. Returns the
    // status of the process.
    int end() noexcept;

private:
    pid_t pid_ = -1;
    std::optional<int> status_;
};

} // namespace ts
