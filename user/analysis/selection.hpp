// Which groups the user asked for.
#pragma once

#include "base/cgroup_path.hpp"

#include <algorithm>
#include <string>
#include <vector>

namespace ts {

struct Selection {
    // With none: every group. Else each of these cgroups and the groups below it.
    std::vector<std::string> paths;
    // And the groups above, whose limits also hold it back.
    bool with_ancestors = true;

    [[nodiscard]] bool includes(std::string_view path) const {
        return paths.empty() || std::ranges::any_of(paths, [&](const std::string& selected) {
                   return is_within(path, selected) ||
                          (with_ancestors && is_within(selected, path));
               });
    }
};

} // namespace ts
