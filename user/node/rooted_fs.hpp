// Reads files under a directory that is treated as /, such as the root of the host or of a
// container.
#pragma once

#include "base/file.hpp"

#include <vector>

namespace ts {

class RootedFs {
public:
    // An empty `directory` means this process's own root. If the directory cannot be opened, it is
    // treated as having no files.
    explicit RootedFs(const std::string& directory);

    // Returns nothing unless the path is a regular file of at most `max_bytes`. A link into /proc
    // or /sys is not followed.
    [[nodiscard]] std::optional<std::string> read(const std::string& path,
                                                  std::size_t max_bytes) const;
    // Opens a regular file, with the same checks. If that fails, errno says why.
    [[nodiscard]] Fd open_file(const std::string& path) const;
    [[nodiscard]] std::vector<std::string> list(const std::string& path) const;

private:
    [[nodiscard]] Fd open(const std::string& path, int flags) const;

    Fd directory_;
    bool is_own_root_;
};

// Opens the file that a link in /proc leads to, if it is a regular file that is not the kernel's.
Fd open_linked_file(const std::string& link);

} // namespace ts
