#include "analysis/selection.hpp"

#include "base/cgroup_path.hpp"

#include <fnmatch.h>

namespace ts {

bool matches_glob(std::string_view pattern, std::string_view text) {
    return pattern == text ||
           fnmatch(std::string(pattern).c_str(), std::string(text).c_str(), FNM_NOESCAPE) == 0;
}

bool Wish::matches(const Identity& identity) const {
    return is_within(identity.path, pattern) ||
           fnmatch(pattern.c_str(), identity.path.c_str(),
                   FNM_NOESCAPE | FNM_PATHNAME | FNM_LEADING_DIR) == 0;
}

bool Wish::lies_under(std::string_view path) const {
    return is_within(pattern, path);
}

} // namespace ts
