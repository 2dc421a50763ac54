// The command that is run while tracing.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

namespace ts {

// The file that a shell would run for `name`. Throws a usage Error if there is none.
std::string find_program(const std::string& name);

class ChildProcess {
public:
    struct Launch {
        std::string program;
        std::vector<std::string> arguments; // from the program's own name on
        int cgroup_entrance = -1;
        bool output_to_stderr = false;
        sigset_t signal_mask{};
    };

    explicit ChildProcess(const Launch& launch);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess() { end(); }

    // As from wait(2), once it has exited.
    std::optional<int> status();

    // Asks it to exit, and kills it if it has not within two seconds. Gives its status.
    int end() noexcept;

private:
    pid_t pid_ = -1;
    std::optional<int> status_;
};

} // namespace ts
