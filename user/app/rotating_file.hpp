// Where a recording goes: one file, or numbered ones, of which the oldest are deleted.
#pragma once

#include "base/output_file.hpp"

namespace ts {

struct Rotation {
    std::optional<std::uint64_t> bytes; // after which a file is full
    std::optional<std::size_t> max_files;
};

class RotatingFile {
public:
    // With rotation, `node.trace` stands for `node-000001.trace` and on, after any that exist.
    RotatingFile(std::string path, bool force, Rotation rotation);

    OutputFile& current() { return *current_; }
    // Closes the current one, and deletes what the next would be one too many for.
    void open_next();

private:
    [[nodiscard]] std::string path_of(std::uint64_t number) const;

    std::string stem_;
    std::string ending_;
    Rotation rotation_;
    std::uint64_t number_ = 0;
    std::uint64_t oldest_ = 0; // of this recording's own
    std::optional<OutputFile> current_;
};

} // namespace ts
