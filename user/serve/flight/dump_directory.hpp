// The flight recorder's traces on disk, and whose turn it is to give way.
#pragma once

#include "event.hpp"

namespace ts {

class FlightFolder {
public:
    // Makes it if it is missing, and finds the traces of earlier runs. Throws if it cannot be
    // written to.
    FlightFolder(std::string path, std::uint64_t max_bytes);

    // Gives the file's path. `owner` is whose share it comes out of. Throws, leaving no part of it.
    std::string save(std::string_view owner, WallTime time, std::string_view bytes);

    [[nodiscard]] std::uint64_t bytes() const;
    [[nodiscard]] std::uint64_t deleted() const { return deleted_; }

private:
    struct File {
        std::string name;
        std::uint64_t bytes = 0;
    };

    [[nodiscard]] std::optional<File> own_file(const std::string& name) const;
    void make_room(const File& coming);
    [[nodiscard]] std::string path_of(std::string_view name) const;

    std::string path_;
    std::uint64_t max_bytes_;
    std::vector<File> files_; // the oldest first
    std::uint64_t deleted_ = 0;
};

} // namespace ts
