#include "output/common/output.hpp"

#include "base/format.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <utility>

namespace ts {
namespace {

bool status_is_shown = false;

bool understands_codes(int descriptor) {
    const char* terminal = std::getenv("TERM");
    return isatty(descriptor) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::size_t width_of(int descriptor) {
    constexpr std::size_t usual = 100;
    winsize size{};
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : usual;
}

} // namespace

void Output::write(std::string_view text) {
    constexpr std::size_t enough = 1U << 16U;
    if (text.size() >= enough) {
        flush();
        return file_.write(text);
    }
    buffer_ += text;
    if (buffer_.size() >= enough)
        flush();
}

void Output::flush() {
    if (status_is_shown && !buffer_.empty() && is_terminal())
        clear_status();
    file_.write(std::exchange(buffer_, {}));
}

bool Output::wants_colour() const {
    const char* refusal = std::getenv("NO_COLOR");
    return understands_codes(file_.descriptor()) && (refusal == nullptr || *refusal == '\0');
}

std::size_t Output::width() const {
    return width_of(file_.descriptor());
}

void warn(std::string_view message) {
    inform(format("throttlescope: {}", message));
}

void inform(std::string_view line) {
    clear_status();
    write_all(STDERR_FILENO, format("{}\n", line));
}

void show_status(std::string_view line) {
    if (!understands_codes(STDERR_FILENO))
        return;
    // With wrapping off, since a line that has wrapped cannot be replaced. The cursor goes back, so
    // that a traced command's output writes over it.
    write_all(STDERR_FILENO, format("\r\x1b[?7l{}\x1b[K\x1b[?7h\r", line));
    status_is_shown = true;
}

void clear_status() {
    if (std::exchange(status_is_shown, false))
        write_all(STDERR_FILENO, "\r\x1b[K");
}

} // namespace ts
