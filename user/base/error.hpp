// Every failure is reported by throwing an Error. main() prints it and exits with its status.
#pragma once

#include <stdexcept>
#include <string>

namespace ts {

enum class ExitStatus : int {
    done = 0,
    failed = 1,
    usage = 2,
    untraceable = 3,
    check_failed = 4,
    command_failed = 5,
};

// The message says what failed, on what, and why. The hint says what to do.
class Error : public std::runtime_error {
public:
    Error(ExitStatus status, const std::string& message, std::string hint = {})
        : std::runtime_error(message), status_(status), hint_(std::move(hint)) {}

    [[nodiscard]] ExitStatus status() const { return status_; }
    [[nodiscard]] const std::string& hint() const { return hint_; }

private:
    ExitStatus status_;
    std::string hint_;
};

// Returns text such as "what: No such file or directory".
std::string with_reason(const std::string& what, int error_number);

} // namespace ts
