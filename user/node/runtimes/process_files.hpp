// Reads the files in a process's folder in /proc. A container chooses what is in them, so each read
// has a size limit.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ts {

constexpr std::size_t max_process_file_bytes = 1U << 20U;

// Returns a list that a file in /proc separates with NUL bytes. A list that is too long counts as
// unknown, because a truncated environment would make a variable look unset.
std::optional<std::vector<std::string>> read_nul_separated(const std::string& path);

// Returns an empty text if the link cannot be read.
std::string link_target(const std::string& path);

std::string_view base_name(std::string_view path);
std::string parent_directory(const std::string& path);

// Returns the digits, dots and underscores at the start of the text.
std::string leading_version(std::string_view text);

// A ProcessFile is a file that a process runs or has mapped.
struct ProcessFile {
    std::string path; // This starts at the process's own root. It is empty if there is no file.
    bool is_deleted = false;
};

// Takes a path as /proc shows it. `root` is the target of the process's link `root`.
ProcessFile process_file(std::string_view path, const std::string& root);

// `directory` is the process's folder in /proc.
ProcessFile binary_of(const std::string& directory);

class MappedFiles {
public:
    explicit MappedFiles(const std::string& directory);

    // Returns the first mapped file whose path contains the text. If `permissions` is given, such
    // as "rw-s", the mapping must have them.
    [[nodiscard]] ProcessFile find(std::string_view text, std::string_view permissions = {}) const;
    [[nodiscard]] bool has(std::string_view text) const { return !find(text).path.empty(); }

private:
    std::string root_;
    std::string maps_;
};

} // namespace ts
