// The whole terminal, through ncurses. It is put back as it was, however the process ends.
#pragma once

#include "output/tui/screen_buffer.hpp"

#include <optional>

struct screen;

namespace ts {

class Terminal {
public:
    // Whether standard input and output are one that can do it.
    static bool is_available();

    Terminal();
    Terminal(const Terminal&) = delete;
    Terminal& operator=(const Terminal&) = delete;
    ~Terminal();

    [[nodiscard]] static ScreenSize size();
    void show(const std::vector<Line>& lines) const;
    // Does not wait.
    static std::optional<char32_t> next_key();
    static bool is_closed();

private:
    screen* screen_ = nullptr;
    bool utf8_ = false;
    bool colour_ = false;
};

} // namespace ts
