// A cgroup path is relative to the mount of the cpu controller. It starts with a slash, and does
// not end with one.
#pragma once

#include <string>
#include <string_view>

namespace ts {

// Returns whether `path` is `ancestor` or is below it.
inline bool is_within(std::string_view path, std::string_view ancestor) {
    return ancestor == "/" || (path.starts_with(ancestor) &&
                               (path.size() == ancestor.size() || path[ancestor.size()] == '/'));
}

// Returns whether a path's component is a systemd unit.
bool is_unit(std::string_view component);

// Turns `my\x2dapp@a\x20b.service` into `my-app@a b.service`.
std::string unescape_unit(std::string_view unit);

} // namespace ts
