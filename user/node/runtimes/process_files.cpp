#include "node/runtimes/process_files.hpp"

#include "base/file.hpp"
#include "base/text.hpp"

#include <unistd.h>

#include <algorithm>
#include <climits>

namespace ts {

// The kernel prints the paths of a process in a chroot with the chroot's own path in front.
ProcessFile process_file(std::string_view path, const std::string& root) {
    constexpr std::string_view deleted = " (deleted)";
    const bool is_deleted = path.ends_with(deleted);
    path.remove_suffix(is_deleted ? deleted.size() : 0);
    if (root.size() > 1 && path.starts_with(root + "/"))
        path.remove_prefix(root.size());
    return {std::string(path), is_deleted};
}

std::optional<std::vector<std::string>> read_nul_separated(const std::string& path) {
    const auto text = read_file(path, max_process_file_bytes);
    if (!text || text->size() >= max_process_file_bytes)
        return std::nullopt;
    // An empty word is kept, because it can be the value of an option.
    std::vector<std::string> words;
    for (std::size_t start = 0; start < text->size(); start += words.back().size() + 1)
        words.emplace_back(text->c_str() + start);
    return words;
}

std::string link_target(const std::string& path) {
    std::string target(PATH_MAX, '\0');
    target.resize(static_cast<std::size_t>(
        std::max<ssize_t>(0, readlink(path.c_str(), target.data(), target.size()))));
    return target;
}

std::string_view base_name(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

std::string parent_directory(const std::string& path) {
    return path.substr(0, path.rfind('/'));
}

std::string leading_version(std::string_view text) {
    return std::string(
        text.substr(0, std::min<std::size_t>(text.find_first_not_of("0123456789._"), 32)));
}

ProcessFile binary_of(const std::string& directory) {
    return process_file(link_target(directory + "/exe"), link_target(directory + "/root"));
}

MappedFiles::MappedFiles(const std::string& directory)
    : root_(link_target(directory + "/root")),
      maps_(read_file(directory + "/maps", max_process_file_bytes).value_or("")) {}

ProcessFile MappedFiles::find(std::string_view text, std::string_view permissions) const {
    for (std::size_t found = maps_.find(text); found != std::string::npos;) {
        const std::size_t start = maps_.rfind('\n', found) + 1;
        const std::size_t end = maps_.find('\n', found);
        const std::string_view line = std::string_view(maps_).substr(start, end - start);
        // The fields before the path have no slash, and the second one has the permissions.
        const std::size_t path = line.find('/');
        if (path != std::string_view::npos &&
            line.substr(line.find(' ') + 1).starts_with(permissions))
            return process_file(line.substr(path), root_);
        found = maps_.find(text, end);
    }
    return {};
}

} // namespace ts
