#include "view/output.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace ts {

Output::Output(const std::string& path) : path_(path) {
    if (path.empty() || path == "-")
        return;
    file_ = Fd(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    created_ = static_cast<bool>(file_);
    if (!file_ && errno == EEXIST)
        file_ = Fd(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file_)
        throw Error(ExitStatus::usage, with_reason("cannot write to " + quote(path), errno));
}

Output::~Output() {
    if (created_ && !begun_)
        unlink(path_.c_str());
}

int Output::descriptor() const {
    return file_ ? file_.get() : STDOUT_FILENO;
}

void Output::write(std::string_view text) {
    constexpr std::size_t enough = 1U << 16U;
    buffer_ += text;
    if (buffer_.size() >= enough)
        flush();
}

void Output::flush() {
    int reason = 0;
    // EINVAL: a pipe or a device.
    if (!std::exchange(begun_, true) && file_ && ftruncate(file_.get(), 0) != 0 && errno != EINVAL)
        reason = errno;
    if (reason == 0)
        reason = write_all(descriptor(), buffer_);
    buffer_.clear();
    if (reason == EPIPE)
        throw OutputClosed();
    if (reason != 0)
        throw Error(
            ExitStatus::failed,
            with_reason("cannot write to " + (file_ ? quote(path_) : "standard output"), reason));
}

bool Output::wants_colour() const {
    const char* refusal = std::getenv("NO_COLOR");
    const char* terminal = std::getenv("TERM");
    return isatty(descriptor()) != 0 && (refusal == nullptr || *refusal == '\0') &&
           (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::size_t Output::width() const {
    constexpr std::size_t usual = 100;
    winsize size{};
    return ioctl(descriptor(), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : usual;
}

void warn(std::string_view message) {
    tell_user(format("throttlescope: {}", message));
}

void tell_user(std::string_view line) {
    write_all(STDERR_FILENO, format("{}\n", line));
}

} // namespace ts
