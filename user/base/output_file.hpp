// A file that the user asked to have written, or standard output.
#pragma once

#include "base/file.hpp"

namespace ts {

// The reader has gone, as when `head` has had enough. The trace ends, and that is no failure.
struct OutputClosed : std::exception {};

class OutputFile {
public:
    enum class Kind : std::uint8_t {
        results,        // replaces what is there
        trace,          // for its owner's eyes only, and refuses to
        replacing_trace // the same, with --force
    };

    // Empty or "-" is standard output. A file is checked at once, but what it holds is replaced
    // only by the first write, so a trace that cannot start destroys nothing.
    OutputFile(const std::string& path, Kind kind);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::string_view bytes);
    // Some file systems tell only now that they are full.
    void sync();

    [[nodiscard]] bool is_standard() const { return !file_; }
    [[nodiscard]] bool is_terminal() const;
    [[nodiscard]] int descriptor() const;
    // For messages.
    [[nodiscard]] std::string name() const;

private:
    void begin();
    void check(int reason) const;

    std::string path_;
    Kind kind_;
    Fd file_;
    bool created_ = false;
    bool begun_ = false;
};

} // namespace ts
