// A DumpDirectory stores the flight recorder's traces, and deletes old ones to stay within the disk
// limit.
#pragma once

#include "event.hpp"

namespace ts {

class DumpDirectory {
public:
    // Creates the directory if it is missing, and finds the traces of earlier runs. Throws if the
    // directory is not writable.
    DumpDirectory(std::string path, std::uint64_t max_bytes);

    // Saves a trace and returns its path. Its size counts against `workload`. On failure it throws,
    // and leaves no partial file.
    std::string save(std::string_view workload, WallTime time, std::string_view bytes);

    [[nodiscard]] std::uint64_t bytes() const;
    [[nodiscard]] std::uint64_t deleted() const { return deleted_; }

private:
    struct File {
        std::string name;
        std::uint64_t bytes = 0;
    };

    [[nodiscard]] std::optional<File> own_file(const std::string& name) const;
    void make_room(const File& incoming);
    [[nodiscard]] std::string path_of(std::string_view name) const;

    std::string path_;
    std::uint64_t max_bytes_;
    std::vector<File> files_; // The oldest comes first.
    std::uint64_t deleted_ = 0;
};

} // namespace ts
