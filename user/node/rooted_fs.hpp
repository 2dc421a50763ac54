// Reading under a directory that stands for /: the host's, or a container's.
#pragma once

#include "base/file.hpp"

#include <vector>

namespace ts {

class Root {
public:
    // Empty is this process's own. One that cannot be opened has no files.
    explicit Root(const std::string& directory);

    // Nothing unless it is a regular file of at most that size.
    [[nodiscard]] std::optional<std::string> read(const std::string& path, std::size_t most) const;
    [[nodiscard]] std::vector<std::string> list(const std::string& path) const;

private:
    [[nodiscard]] Fd open(const std::string& path, int flags) const;

    Fd directory_;
};

} // namespace ts
