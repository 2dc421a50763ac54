// Full-screen access to the terminal through ncurses. The terminal is restored when the process
// ends, even on a fatal signal.
#pragma once

#include "output/tui/screen_buffer.hpp"

#include <optional>

struct screen;

namespace ts {

class Terminal {
public:
    // Returns whether standard input and output are a terminal that can show a full screen.
    static bool is_available();

    Terminal();
    Terminal(const Terminal&) = delete;
    Terminal& operator=(const Terminal&) = delete;
    ~Terminal();

    [[nodiscard]] static ScreenSize size();
    void show(const std::vector<Line>& lines) const;
    // Returns a key if one has been pressed. It does not wait.
    static std::optional<char32_t> next_key();
    static bool is_closed();

private:
    screen* screen_ = nullptr;
    bool utf8_ = false;
    bool colour_ = false;
};

} // namespace ts
