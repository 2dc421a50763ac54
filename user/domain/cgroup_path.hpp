// Cgroup paths: from the cpu controller's mount, starting with a slash and not ending with one.
#pragma once

#include <string>
#include <string_view>

namespace ts {

// True also if the two are the same.
inline bool is_within(std::string_view path, std::string_view ancestor) {
    return ancestor == "/" || (path.starts_with(ancestor) &&
                               (path.size() == ancestor.size() || path[ancestor.size()] == '/'));
}

// Whether a path's component is a systemd unit.
bool is_unit(std::string_view component);

// `my\x2dapp@a\x20b.service` as `my-app@a b.service`.
std::string unescape_unit(std::string_view unit);

} // namespace ts
