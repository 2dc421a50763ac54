#include "base/log.hpp"

#include "base/file.hpp"
#include "base/format.hpp"

#include <unistd.h>

#include <utility>

namespace ts {
namespace {

bool status_is_shown = false;

} // namespace

bool supports_escape_codes(int descriptor) {
    const char* terminal = std::getenv("TERM");
    return isatty(descriptor) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

void warn(std::string_view message) {
    inform(format("throttlescope: {}", message));
}

void inform(std::string_view line) {
    clear_status();
    write_all(STDERR_FILENO, format("{}\n", line));
}

void show_status(std::string_view line) {
    if (!supports_escape_codes(STDERR_FILENO))
        return;
    // Wrapping is turned off, because a line that has wrapped cannot be replaced. The cursor goes
    // back to the start of the line, so that a traced command's output overwrites the status.
    write_all(STDERR_FILENO, format("\r\x1b[?7l{}\x1b[K\x1b[?7h\r", line));
    status_is_shown = true;
}

void clear_status() {
    if (std::exchange(status_is_shown, false))
        write_all(STDERR_FILENO, "\r\x1b[K");
}

} // namespace ts
