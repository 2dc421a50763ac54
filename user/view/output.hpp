// Where results go: standard output, or a file.
#pragma once

#include "base/file.hpp"

namespace ts {

// The reader has gone, as when `head` has had enough. The trace ends, and that is no failure.
struct OutputClosed : std::exception {};

class Output {
public:
    // Empty or "-" is standard output. A file is checked at once, but what it holds is replaced
    // only by the first flush, so a trace that cannot start destroys nothing.
    explicit Output(const std::string& path);
    Output(const Output&) = delete;
    Output& operator=(const Output&) = delete;
    ~Output();

    void write(std::string_view text);
    void flush();

    [[nodiscard]] bool is_standard() const { return !file_; }
    [[nodiscard]] bool wants_colour() const;
    // Of the terminal, or a default.
    [[nodiscard]] std::size_t width() const;

private:
    [[nodiscard]] int descriptor() const;

    std::string path_;
    Fd file_;
    bool created_ = false;
    bool begun_ = false;
    std::string buffer_;
};

// To standard error, as "throttlescope: ..." or bare.
void warn(std::string_view message);
void tell_user(std::string_view line);

} // namespace ts
