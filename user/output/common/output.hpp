// Where results go, and where messages do.
#pragma once

#include "base/output_file.hpp"

namespace ts {

enum class Format : std::uint8_t { text, json, csv, perfetto, html };

class Output {
public:
    explicit Output(const std::string& path) : file_(path, OutputFile::Kind::results) {}

    void write(std::string_view text);
    // The first replaces what the file held, even with nothing.
    void flush();
    void flush_if_written() {
        if (!buffer_.empty())
            flush();
    }

    [[nodiscard]] bool is_standard() const { return file_.is_standard(); }
    [[nodiscard]] bool is_terminal() const { return file_.is_terminal(); }
    [[nodiscard]] bool wants_colour() const;
    // Of the terminal, or a default.
    [[nodiscard]] std::size_t width() const;

private:
    OutputFile file_;
    std::string buffer_;
};

// To standard error, as "throttlescope: ..." or bare.
void warn(std::string_view message);
void inform(std::string_view line);

// A line on standard error, if that is a terminal, which the next output of any kind replaces.
void show_status(std::string_view line);
void clear_status();

} // namespace ts
