// The destination of a recording. It is one file, or numbered files of which the oldest are
// deleted.
#pragma once

#include "base/output_file.hpp"

namespace ts {

struct Rotation {
    std::optional<std::uint64_t> bytes; // A file is full when it reaches this size.
    std::optional<std::size_t> max_files;
};

class RotatingFile {
public:
    // With rotation, `node.trace` becomes `node-000001.trace` and so on. The numbers start after
    // those of the files that already exist.
    RotatingFile(std::string path, bool force, Rotation rotation);

    OutputFile& current() { return *current_; }
    // Closes the current file and opens the next. If there are then too many, it deletes the
    // oldest.
    void open_next();

private:
    [[nodiscard]] std::string path_of(std::uint64_t number) const;

    std::string stem_;
    std::string ending_;
    Rotation rotation_;
    std::uint64_t number_ = 0;
    std::uint64_t oldest_ = 0; // Only files of this recording are ever deleted.
    std::optional<OutputFile> current_;
};

} // namespace ts
