#include "app/rotating_file.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace ts {

RotatingFile::RotatingFile(std::string path, bool force, Rotation rotation) : rotation_(rotation) {
    if (!rotation.bytes) {
        current_.emplace(path, force ? OutputFile::Kind::replacing_trace : OutputFile::Kind::trace);
        return;
    }
    if (is_folder(path))
        throw Error(
            ExitStatus::usage, quote(path) + " is a folder",
            "Name a file in it, such as node.trace. A number is added to the name of each file.");
    const std::size_t name_at = path.rfind('/') + 1;
    if (const std::size_t dot = path.rfind('.'); dot != std::string::npos && dot > name_at) {
        ending_ = path.substr(dot);
        path.resize(dot);
    }
    stem_ = path + "-";
    const std::string prefix = stem_.substr(name_at);
    for (std::string_view name : names_in(path.substr(0, name_at) + ".")) {
        if (!name.starts_with(prefix) || !name.substr(prefix.size()).ends_with(ending_))
            continue;
        name = name.substr(prefix.size(), name.size() - prefix.size() - ending_.size());
        number_ = std::max<std::uint64_t>(number_, to_integer<std::uint32_t>(name).value_or(0));
    }
    oldest_ = ++number_;
    current_.emplace(path_of(number_), OutputFile::Kind::trace);
}

std::string RotatingFile::path_of(std::uint64_t number) const {
    return format("{}{:06}{}", stem_, number, ending_);
}

void RotatingFile::open_next() {
    current_->sync();
    current_.emplace(path_of(++number_), OutputFile::Kind::trace);
    if (!rotation_.max_files || number_ - oldest_ < *rotation_.max_files)
        return;
    // The file may be missing, because someone has moved it away to keep it.
    if (const std::string path = path_of(oldest_++); unlink(path.c_str()) != 0 && errno != ENOENT)
        throw Error(ExitStatus::failed, with_reason("cannot delete " + quote(path), errno));
}

} // namespace ts
